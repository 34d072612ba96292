#include "gpu/accessors.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "gpu/dialect.hpp"
#include "gpu/parameters.hpp"

namespace fusile::gpu {
namespace {

using kind = plan::source::kind;

std::string address_head(std::string_view name) {
  return fmt::format("u64 {}_at(IN(Params) params, IN(Place) at)", name);
}

/// `u64 NAME_at(Place)`: the address, or a generated source's position. Only the `moving` axes move
/// it, by the strides of the source or target that is named `strides`.
std::string write_address(std::string_view name, std::string_view strides, std::size_t scale,
                          graph::axis_set moving, access_pattern pattern, const traversal& walk) {
  std::string offset = "Index(0u)";
  for (std::size_t axis = 0; axis < walk.grid.size(); ++axis) {
    if (!moving[axis]) continue;
    if (axis != walk.fast_axis || pattern == access_pattern::strided ||
        pattern == access_pattern::interleaved || pattern == access_pattern::transposed) {
      offset += fmt::format(" + at.c[{1}] * Index(params.{0}_stride{1})", strides, axis);
    } else if (pattern != access_pattern::broadcast) {
      offset += fmt::format(" + at.c[{}]", axis);
    }
  }
  return write_body(
      address_head(name),
      fmt::format("  return params.{} + u64(i64(Offset({})) * {});\n", name, offset, scale));
}

std::string source_address(std::size_t number, std::string_view place = "at") {
  return fmt::format("source{}_at(params, {})", number, place);
}

/// Those of a run's leader come before those of the others.
std::string write_source_addresses(const plan::step& planned, const traversal& walk) {
  std::string leaders;
  std::string followers;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    const plan::source& input = planned.sources[i];
    const auto& [same_strides, leader, distance, run_length] = input.neighbours;
    const std::string name = fmt::format("source{}", i);
    if (leader) {
      followers += write_body(address_head(name),
                              fmt::format("  return {} + {}u;\n", source_address(*leader),
                                          distance * size_of(input.type)));
    } else {
      leaders += write_address(name, fmt::format("source{}", same_strides.value_or(i)),
                               scale_of(input), moving_axes(planned, input), walk.sources[i], walk);
    }
  }
  return leaders + followers;
}

/// The call that gives a source's `word`: a type from u8 to u32x4.
std::string fetch(const plan::step& planned, std::size_t number, std::string_view word,
                  std::string address) {
  switch (planned.sources[number].from) {
    case kind::counter: return address;
    case kind::memory: return fmt::format("load_{}({})", word, address);
    case kind::philox: break;
  }
  return fmt::format("philox_{0}(params.source{1}_seed, params.source{1}_stream, {2})", word,
                     number, address);
}

/// The targets before this one are the results of `plan::row_stages`' folds.
std::size_t first_output(const plan::step& planned) {
  const auto* staged = planned.get<plan::row_stages>();
  return staged != nullptr ? staged->row_results() : 0;
}

std::optional<std::size_t> row_result_read_by(const plan::step& planned, std::size_t source) {
  for (std::size_t i = 0; i < first_output(planned); ++i) {
    if (planned.sources[source].reads(planned.targets[i].buffer)) return i;
  }
  return {};
}

std::string fetch_element(const plan::step& planned, std::size_t number, std::string address) {
  if (const auto result = row_result_read_by(planned, number))
    return fmt::format("at.row.m{}", *result);
  const dtype type = planned.sources[number].type;
  return from_bits(
      type, fetch(planned, number, fmt::format("u{}", 8 * size_of(type)), std::move(address)));
}

std::string place_in_pack(int element) { return fmt::format("moved(at, FAST_AXIS, {}u)", element); }

/// Consecutive elements of one type, moved with one instruction.
class vector_word {
 public:
  vector_word(dtype element, int pack)
      : size_(static_cast<int>(size_of(element))), bytes_(std::min(pack * size_, 16)) {}

  int elements() const { return bytes_ / size_; }

  std::string type() const {
    return bytes_ > 4 ? fmt::format("u32x{}", bytes_ / 4) : fmt::format("u{}", 8 * bytes_);
  }

  /// An unsigned integer whose low bits are element `i` of `word`.
  std::string extract(std::string_view word, int i) const {
    if (size_ == 8)
      return fmt::format("make_u64({}, {})", lane(word, 2 * i), lane(word, 2 * i + 1));
    const std::string whole = lane(word, i * size_ / 4);
    return size_ == 4 ? whole : fmt::format("{} >> {}", whole, 8 * (i * size_ % 4));
  }

  /// The word made of these elements' zero-extended bits.
  std::string assemble(const std::vector<std::string>& bits) const {
    std::vector<std::string> lanes;
    for (int i = 0; i < elements(); ++i) {
      if (size_ == 8) {
        lanes.insert(lanes.end(), {"u32(" + bits[i] + ")", "high_half(" + bits[i] + ")"});
      } else if (i * size_ % 4 == 0) {
        lanes.push_back(bits[i]);
      } else {
        lanes.back() += fmt::format(" | {} << {}", bits[i], 8 * (i * size_ % 4));
      }
    }
    return fmt::format("{}{}({})", bytes_ > 4 ? "make_" : "", type(), fmt::join(lanes, ", "));
  }

 private:
  std::string lane(std::string_view word, int number) const {
    return bytes_ > 4 ? fmt::format("{}.{}", word, "xyzw"[number]) : fmt::format("u32({})", word);
  }

  int size_;
  int bytes_;
};

/// Loads `count` consecutive elements of a run in the fewest vectors, and gives an expression for
/// each. The vectors' names start with `name`.
std::vector<std::string> load_span(const plan::step& planned, std::size_t leader, int widest,
                                   const std::string& place, const std::string& name, int count,
                                   std::string& text) {
  const dtype type = planned.sources[leader].type;
  std::vector<std::string> elements;
  for (int first = 0; first < count; first = static_cast<int>(elements.size())) {
    const vector_word vector(type, std::min<int>(widest, std::bit_floor<unsigned>(count - first)));
    const std::string word = fmt::format("{}_{}", name, first);
    text += fmt::format("  {0} {1} = load_{0}({2} + {3}u);\n", vector.type(), word,
                        source_address(leader, place), first * size_of(type));
    for (int i = 0; i < vector.elements(); ++i) {
      elements.push_back(from_bits(type, vector.extract(word, i)));
    }
  }
  return elements;
}

/// The packs of all the sources of a run. Unless they are strided, they share one span of memory.
std::string load_packs_of_run(const plan::step& planned, std::size_t leader,
                              const traversal& walk) {
  const int length = static_cast<int>(planned.sources[leader].neighbours.run_length);
  const access_pattern pattern = walk.sources[leader];
  const bool is_one_span =
      pattern != access_pattern::strided && pattern != access_pattern::transposed;
  const int step =
      is_one_span ? static_cast<int>(planned.sources[leader].at.strides[walk.fast_axis]) : 0;
  std::string text;
  std::vector<std::string> span;
  for (int i = 0; i < walk.pack; ++i) {
    if (i == 0 || !is_one_span) {
      span = load_span(planned, leader, walk.run_vectors[leader], place_in_pack(i),
                       fmt::format("run{}_{}", leader, i), length + step * (walk.pack - 1), text);
    }
    for (std::size_t member = 0; member < planned.sources.size(); ++member) {
      const plan::source::relation& place = planned.sources[member].neighbours;
      if (place.leader.value_or(member) != leader) continue;
      text +=
          fmt::format("  result.at[{}].m{} = {};\n", i, member, span[i * step + place.distance]);
    }
  }
  return text;
}

std::string load_pack_of(const plan::step& planned, std::size_t number, const traversal& walk) {
  if (planned.sources[number].neighbours.leader) return "";
  if (planned.sources[number].neighbours.run_length > 1)
    return load_packs_of_run(planned, number, walk);
  const dtype type = planned.sources[number].type;
  const access_pattern pattern = walk.sources[number];
  const vector_word vector(type, walk.pack);
  // Offsets from one address become part of the loads, which spares a register pair for each.
  const auto address = [&](int i) {
    return is_dense(planned, walk, number)
               ? fmt::format("{} + {}u", source_address(number), i * size_of(type))
               : source_address(number, place_in_pack(i));
  };
  const char* suffix = pattern == access_pattern::unaligned ? "_unaligned" : "";
  std::string text;
  for (int i = 0; i < walk.pack; ++i) {
    std::string element;
    if (pattern == access_pattern::aligned || pattern == access_pattern::unaligned) {
      const std::string word = fmt::format("word{}_{}", number, i / vector.elements());
      if (i % vector.elements() == 0) {
        text += fmt::format("  {} {} = {};\n", vector.type(), word,
                            fetch(planned, number, vector.type() + suffix, address(i)));
      }
      element = from_bits(type, vector.extract(word, i % vector.elements()));
    } else if (pattern == access_pattern::broadcast && i > 0) {
      element = fmt::format("result.at[0].m{}", number);
    } else {
      element = fetch_element(planned, number, address(i));
    }
    text += fmt::format("  result.at[{}].m{} = {};\n", i, number, element);
  }
  return text;
}

std::string store_pack_of(const plan::step& planned, std::size_t number, const traversal& walk) {
  const dtype type = planned.targets[number].buffer.type;
  const vector_word vector(type, walk.pack);
  const bool is_packed = walk.targets[number] == access_pattern::aligned;
  const auto member = [&](int i) {
    return fmt::format("outputs.at[{}].m{}", i, number - first_output(planned));
  };
  std::string text;
  for (int first = 0; first < walk.pack; first += is_packed ? vector.elements() : 1) {
    const std::string address =
        fmt::format("target{}_at(params, {})", number, place_in_pack(first));
    if (!is_packed) {
      text += fmt::format("  {}\n", store_value(type, address, member(first)));
      continue;
    }
    std::vector<std::string> bits(vector.elements());
    for (int i = 0; i < vector.elements(); ++i) bits[i] = to_bits(type, member(first + i));
    text += fmt::format("  store_{}({}, {});\n", vector.type(), address, vector.assemble(bits));
  }
  return text;
}

}  // namespace

std::string write_locate(std::string_view name, std::size_t first, std::size_t end) {
  std::string statements;
  for (std::size_t axis = end - 1; axis > first; --axis) {
    statements += fmt::format(
        "  Index outer{0} = quotient(number, params.grid{0}, params.grid{0}_reciprocal);\n"
        "  at.c[{0}] = number - outer{0} * Index(params.grid{0});\n"
        "  number = outer{0};\n",
        axis);
  }
  return write_body(fmt::format("void {}(IN(Params) params, Index number, INOUT(Place) at)", name),
                    statements + fmt::format("  at.c[{}] = number;\n", first));
}

bool mails_targets(const plan::step& planned) {
  const auto* scanning = planned.get<plan::scan>();
  if (scanning != nullptr) return scanning->stores == graph::scan_output::last;
  return (planned.get<plan::map>() != nullptr || planned.get<plan::fold>() != nullptr) &&
         !planned.targets.empty() && planned.targets.front().buffer.elements() == 1;
}

std::vector<plan::buffer_ref> mailed_outputs(const plan::step& planned) {
  const auto* scanning = planned.get<plan::scan>();
  if (scanning != nullptr && scanning->has_flags()) return {planned.targets.back().buffer};
  std::vector<plan::buffer_ref> mailed;
  if (mails_targets(planned))
    std::ranges::transform(planned.targets, std::back_inserter(mailed), &plan::target::buffer);
  return mailed;
}

std::string write_row_results(const plan::step& planned) {
  dtypes types;
  for (std::size_t i = 0; i < first_output(planned); ++i)
    types.push_back(planned.targets[i].buffer.type);
  return types.empty() ? "" : "#define HAS_ROW_RESULTS\n" + write_tuple("RowResults", types);
}

std::string write_accessors(const plan::step& planned, const traversal& walk) {
  const std::size_t rank = planned.lengths.size();
  std::string addresses = write_source_addresses(planned, walk);
  std::string loads;
  std::string pack_loads;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    loads += fmt::format("  result.m{} = {};\n", i, fetch_element(planned, i, source_address(i)));
    pack_loads += load_pack_of(planned, i, walk);
  }

  dtypes outputs;
  std::string stores;
  for (std::size_t i = 0; i < planned.targets.size(); ++i) {
    const dtype type = planned.targets[i].buffer.type;
    const bool is_total = planned.get<plan::fold>() != nullptr || i < first_output(planned);
    const std::string name = fmt::format("target{}", i);
    addresses += write_address(name, name, size_of(type),
                               (1U << (is_total ? planned.first_fold()->kept_rank : rank)) - 1,
                               walk.targets[i], walk);
    if (i < first_output(planned)) continue;
    const std::string member = fmt::format("outputs.m{}", outputs.size());
    outputs.push_back(type);
    stores +=
        fmt::format("  {}\n", store_value(type, fmt::format("target{}_at(params, at)", i), member));
    if (mails_targets(planned))
      stores += fmt::format("  mail(params, {}u, u64({}));\n", i, to_bits(type, member));
  }

  return write_tuple("Inputs", planned.element.arguments) + write_tuple("Outputs", outputs) +
         "struct InputPack { Inputs at[PACK]; };\n" + addresses +
         write_maker("Inputs", "load(IN(Params) params, IN(Place) at)", loads) +
         write_maker("InputPack", "load_pack(IN(Params) params, IN(Place) at)", pack_loads) +
         write_body("void store(IN(Params) params, IN(Place) at, IN(Outputs) outputs)", stores);
}

std::string write_row_result_update(const plan::step& planned) {
  std::string statements;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (const auto result = row_result_read_by(planned, i))
      statements += fmt::format("  inputs.m{} = at.row.m{};\n", i, *result);
  }
  return write_body("Inputs with_row_results(Inputs inputs, IN(Place) at)",
                    statements + "  return inputs;\n");
}

std::string write_prefetch(const plan::step& planned, const traversal& walk) {
  std::string hints;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    if (is_dense(planned, walk, i)) {
      hints += fmt::format("  prefetch(source{}_at(params, at));\n", i);
    }
  }
  return write_body("void prefetch_sources(IN(Params) params, IN(Place) at)", hints);
}

std::string write_pack_store(const plan::step& planned, const traversal& walk) {
  std::string stores;
  for (std::size_t i = first_output(planned); i < planned.targets.size(); ++i) {
    stores += store_pack_of(planned, i, walk);
  }
  return "\nstruct OutputPack { Outputs at[PACK]; };\n" +
         write_body("void store_pack(IN(Params) params, IN(Place) at, IN(OutputPack) outputs)",
                    stores);
}

std::string write_transposed_loads(const plan::step& planned, const traversal& walk) {
  dtypes types;
  std::string transposed;
  std::string beside;
  for (std::size_t i = 0; i < planned.sources.size(); ++i) {
    std::string element = fetch_element(planned, i, source_address(i));
    if (walk.sources[i] == access_pattern::transposed) {
      transposed += fmt::format("  result.m{} = {};\n", types.size(), element);
      element = fmt::format("transposed.m{}", types.size());
      types.push_back(planned.sources[i].type);
    }
    beside += fmt::format("  result.m{} = {};\n", i, element);
  }
  return write_tuple("Transposed", types) +
         write_maker("Transposed", "load_transposed(IN(Params) params, IN(Place) at)", transposed) +
         write_maker("Inputs",
                     "load_beside(IN(Params) params, IN(Place) at, Transposed transposed)", beside);
}

}  // namespace fusile::gpu

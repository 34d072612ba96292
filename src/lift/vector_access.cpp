#include "lift/vector_access.hpp"

#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include "algorithms/vector_state.hpp"
#include "lift/numbers.hpp"
#include "runtime/device.hpp"

namespace fusile::lift {
namespace {

/// As LLVM's C API numbers them.
enum class atomic_code : std::uint8_t {
  exchange,
  add,
  subtract,
  bit_and,
  bit_nand,
  bit_or,
  bit_xor,
  max,
  min,
  unsigned_max,
  unsigned_min,
  float_add,
  float_subtract,
  float_max,
  float_min,
};

std::int64_t floor_divide(std::int64_t a, std::int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }

/// Up to this length, a vector is indexed in 32 bits, which a GPU does in half the instructions.
constexpr std::int64_t max_short_length = std::int64_t{1} << 30;

/// A bound on the magnitude of an integer of 64 bits, taken as signed. Of a parameter it uses only
/// whether it is small, so that other values compile nothing.
double magnitude_bound(value x, std::span<const scalar> parameters) {
  const graph::instruction& line = x.owner->at(x);
  const auto operand = [&](int number) { return value{x.owner, line.operands[number]}; };
  const auto magnitude = [](std::uint64_t bits) {
    return std::abs(static_cast<double>(static_cast<std::int64_t>(bits)));
  };
  constexpr double any = 0x1p63;
  switch (line.code) {
    case op::literal: return magnitude(line.immediate);
    case op::parameter: return magnitude(parameters[line.immediate].bits()) < 0x1p29 ? 0x1p29 : any;
    case op::add:
      return magnitude_bound(operand(0), parameters) + magnitude_bound(operand(1), parameters);
    case op::cast: {
      const dtype from = operand(0).type();
      if (!is_integer(from)) return any;
      if (size_of(from) == 8) return magnitude_bound(operand(0), parameters);
      return std::ldexp(is_signed_integer(from) ? 0.5 : 1, 8 * static_cast<int>(size_of(from)));
    }
    default: return any;
  }
}

dtype type_for(atomic_code code, value_type type) {
  return code == atomic_code::max || code == atomic_code::min ? integer_type(type.bytes(), true)
                                                              : type.container();
}

op operation_for(atomic_code code) {
  switch (code) {
    case atomic_code::exchange: return op::copy;
    case atomic_code::add:
    case atomic_code::float_add: return op::add;
    case atomic_code::subtract:
    case atomic_code::float_subtract: return op::subtract;
    case atomic_code::bit_and: return op::bit_and;
    case atomic_code::bit_or: return op::bit_or;
    case atomic_code::bit_xor: return op::bit_xor;
    case atomic_code::max:
    case atomic_code::unsigned_max: return op::maximum;
    case atomic_code::min:
    case atomic_code::unsigned_min: return op::minimum;
    case atomic_code::float_max: return op::fmax;
    case atomic_code::float_min: return op::fmin;
    default: refuse("has LLVM's atomic operation number {}", static_cast<int>(code));
  }
}

}  // namespace

const ops::columns& vector_access::columns_of(detail::vector_storage& source) {
  ops::columns& leaves = columns_[&source];
  if (!leaves.empty()) return leaves;
  if (source.where() != where_)
    refuse("uses a vector on {}, in a call on {}", source.where().id(), where_.id());
  detail::vector_state& vector = source.state();
  const std::lock_guard held(vector.lock);
  if (vector.on_host) vector.on_host->retract(call_, vector.elements);
  leaves = written_.contains(&source) && source.size() > 0
               ? vector.elements.for_writing().exclusive(call_)
               : vector.elements.for_reading().read(call_, 0, source.size());
  return leaves;
}

value vector_access::checked(const vector_object& whole, value element, const datum& is_used,
                             std::string_view verb) {
  const std::int64_t count = whole.source->size();
  const auto length = [&](dtype type) {
    return out_.captured(reinterpret_cast<std::uintptr_t>(&whole.source->state()),
                         scalar(count).astype(type));
  };
  const dtype narrow = count <= max_short_length ? u32 : u64;
  // The low word decides, unless the number can be so far out that it wraps into the vector.
  if (magnitude_bound(element, out_.function().parameters()) <= 0x1p32 - max_short_length)
    element = cast(narrow, element);
  state_.fail_if(out_.both(is_used, computed(element >= length(element.type()))),
                 fmt::format("{} outside a vector of {} elements", verb, count), element);
  return cast(u64, emit(op::minimum, cast(narrow, element), length(narrow) - 1));
}

void vector_access::for_each_piece(const vector_object& whole, const location& place,
                                   std::size_t bytes, std::string_view verb,
                                   const std::function<void(const piece&)>& visit) {
  const auto size = static_cast<std::int64_t>(whole.layout.size);
  const value steps = place.steps.value_or(out_.code().literal(std::uint64_t{0}));
  if (place.stride % size != 0) {
    // Which member is meant varies, so each that may be is tried.
    const value byte = cast(i64, steps * place.stride + place.offset);
    const value element = cast(u64, emit(op::floor_divide, byte, size));
    const value within = cast(u64, byte) - element * size;
    const std::int64_t step = std::gcd(place.stride, size);
    for (std::int64_t offset = (place.offset % step + step) % step; offset < size; offset += step) {
      for_each_piece(whole,
                     {offset, size, element, out_.both(place.is_used, computed(within == offset))},
                     bytes, verb, visit);
    }
    return;
  }

  const ops::columns& leaves = columns_of(*whole.source);
  const std::int64_t count = whole.source->size();
  const std::int64_t end = place.offset + static_cast<std::int64_t>(bytes);
  for (std::int64_t ahead = floor_divide(place.offset, size); ahead * size < end; ++ahead) {
    value element = place.stride == size ? steps : steps * (place.stride / size);
    if (ahead != 0) element = element + ahead;
    element = checked(whole, element, place.is_used, verb);
    for (std::size_t leaf = 0; count > 0 && leaf < whole.layout.types.size(); ++leaf) {
      const auto start = ahead * size + static_cast<std::int64_t>(whole.layout.offsets[leaf]);
      const std::int64_t first = std::max(start, place.offset);
      const std::int64_t last =
          std::min<std::int64_t>(start + size_of(whole.layout.types[leaf]), end);
      if (first >= last) continue;
      visit({leaves[whole.first_leaf + leaf], element, std::size_t(first - start),
             std::size_t(first - place.offset), std::size_t(last - first), place.is_used});
    }
  }
}

datum vector_access::load(const vector_object& source, const location& place, std::size_t bytes) {
  datum loaded;
  for_each_piece(source, place, bytes, "read", [&](const piece& part) {
    const value index = cast(i64, part.element);
    const value leaf = written_.contains(source.source)
                           ? out_.code().access(op::load, part.column.dtype(),
                                                out_.function().table_number(part.column), {index})
                           : out_.function().read(part.column, index);
    datum found = part_of(out_, computed(as_stored(leaf)), part.offset_in_leaf, part.bytes);
    if (part.bytes == bytes) {
      loaded = out_.choose(part.is_used, found, loaded);
    } else {
      found = out_.choose(part.is_used, found, literal({found.type.value_or(u8), 0}));
      loaded = out_.choose(part.is_used,
                           with_part(out_, part.offset_in_access == 0 ? datum() : loaded, bytes,
                                     part.offset_in_access, found),
                           loaded);
    }
  });
  return loaded;
}

/// Nothing is written after a fault, so a bad value goes no further.
datum vector_access::may_change(const piece& part) {
  return out_.both(part.is_used, state_.has_not_failed());
}

/// For the column as an array of numbers of these bytes.
value vector_access::index_of(const piece& part, std::size_t offset, std::size_t bytes) {
  const std::size_t each = size_of(part.column.dtype()) / bytes;
  return cast(i64, each == 1 ? part.element : part.element * each + offset / bytes);
}

void vector_access::store(const vector_object& target, const location& place, std::size_t bytes,
                          const datum& stored) {
  // The attempt that finds this out is not the last.
  if (written_.insert(target.source).second) return;
  for_each_piece(target, place, bytes, "wrote", [&](const piece& part) {
    out_.when(may_change(part), [&] {
      const std::size_t word =
          std::gcd(std::gcd(part.bytes, part.offset_in_leaf), size_of(part.column.dtype()));
      for (std::size_t done = 0; done < part.bytes; done += word) {
        const datum bits = part_of(out_, stored, part.offset_in_access + done, word);
        out_.code().write(
            out_.function().table_number(part.column),
            index_of(part, part.offset_in_leaf + done, word),
            out_.number(bits,
                        bits.type && is_float(*bits.type) ? *bits.type : unsigned_type(word)));
      }
      return datum();
    });
  });
}

datum vector_access::update(const vector_object& target, const location& place,
                            const atomic_update& change) {
  const std::size_t bytes = change.type.bytes();
  datum before;
  if (written_.insert(target.source).second) return before;
  for_each_piece(target, place, bytes, "wrote", [&](const piece& part) {
    if (bytes < 4 || part.bytes != bytes || part.offset_in_leaf % bytes != 0) {
      refuse("has an atomic operation on {} bytes that are not one aligned word of 4 or 8", bytes);
    }
    const datum found = out_.when(may_change(part), [&] {
      return computed(update_at(out_.function().table_number(part.column),
                                index_of(part, part.offset_in_leaf, bytes), change));
    });
    before = out_.choose(part.is_used, found, before);
  });
  return before;
}

value vector_access::update_at(std::size_t table, value index, const atomic_update& change) {
  graph::builder& code = out_.code();
  const runtime::atomic_support has = where_.state().facts().atomics;
  const dtype word = unsigned_type(change.type.bytes());
  if (word == u64 && !has.has_u64)
    refuse("has an atomic operation on 64 bits, which {} lacks", where_.id());
  if (change.expected) {
    return code.access(
        op::compare_exchange, word, table,
        {index, out_.number(*change.expected, word), out_.number(change.operand, word)});
  }

  const op operation = operation_for(static_cast<atomic_code>(change.code));
  const dtype type = type_for(static_cast<atomic_code>(change.code), change.type);
  const value operand = out_.number(change.operand, type);
  if ((operation == op::add || operation == op::subtract) && (type != f32 || has.adds_f32) &&
      (type != f64 || has.adds_f64)) {
    return code.access(op::atomic_add, type, table,
                       {index, operation == op::add ? operand : -operand});
  }
  if ((operation == op::minimum || operation == op::maximum) && word == u32) {
    return code.access(operation == op::minimum ? op::atomic_min : op::atomic_max, type, table,
                       {index, operand});
  }
  const values turn =
      code.begin_loop(values{code.literal(true), code.access(op::load, word, table, {index})});
  code.loop_while(turn[0]);
  const value wanted =
      operation == op::copy ? operand : emit(operation, reinterpreted(turn[1], type), operand);
  const value met =
      code.access(op::compare_exchange, word, table, {index, turn[1], reinterpreted(wanted, word)});
  code.end_loop(values{met != turn[1], met});
  return turn[1];
}

}  // namespace fusile::lift

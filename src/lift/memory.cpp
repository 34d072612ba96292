#include "lift/memory.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "base/overloaded.hpp"
#include "lift/numbers.hpp"

namespace fusile::lift {
namespace {

/// A longer array of the host is uploaded. A shorter one is passed at launch.
constexpr std::int64_t max_chosen_numbers = 16;

/// A member's address in a null pointer lies below this.
constexpr std::uintptr_t null_page = 4096;

std::uintptr_t address_of(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

[[noreturn]] void refuse_host_write() {
  refuse("writes to its own members or to host memory; write to a vector");
}

}  // namespace

memory::memory(const detail::lift_request& request, object_table& objects, emitter& out,
               state& current, std::set<detail::vector_storage*>& written)
    : request_(request),
      objects_(objects),
      out_(out),
      state_(current),
      vectors_(request.call, request.where, out, current, written) {
  for (std::size_t number = 0; number < objects.local_count(); ++number) {
    const auto [bytes, cell_bytes] = std::get<local_object>(objects[number]);
    first_cells_.push_back(current.add_cells((bytes + cell_bytes - 1) / cell_bytes));
  }
}

datum memory::functor() {
  return pointer_to({objects_.number_of(
      host_object{address_of(request_.functor), std::int64_t(request_.functor_size)})});
}

datum memory::constant(const std::string& bytes) {
  return pointer_to(
      {objects_.number_of(host_object{address_of(bytes.data()), std::ssize(bytes), true})});
}

datum memory::resolve(const datum& address) {
  if (!address.bits)
    refuse("follows a pointer that it has computed, or has read from a vector or an element");
  std::optional<std::int64_t> position;
  datum pointer = pointer_to(objects_.locate(*address.bits, position));
  if (position) {
    // The position is passed at launch, so that another compiles nothing.
    pointer.stride =
        std::int64_t(std::get<vector_object>(objects_[pointer.targets[0].object]).layout.size);
    const scalar steps = scalar(*position).astype(u64);
    pointer.computed = address.origin != 0 ? out_.captured(~address.origin, steps)
                                           : out_.function().parameter(steps);
  }
  return pointer;
}

datum memory::elements_of(const datum& storage, int leaf) {
  datum elements = out_.pointer(storage);
  for (target& place : elements.targets) {
    const std::uintptr_t address = std::get<host_object>(objects_[place.object]).start;
    std::byte probe{};
    if (!read_host(address, {&probe, 1})) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an iterator held it as a pointer.
    vector_object found{
        reinterpret_cast<detail::vector_storage*>(address), {}, std::size_t(std::max(leaf, 0))};
    const dtypes& types = found.source->types();
    for (const dtype type :
         std::span(types).subspan(found.first_leaf, leaf < 0 ? types.size() : 1)) {
      found.layout.types.push_back(type);
      found.layout.offsets.push_back(
          std::exchange(found.layout.size, found.layout.size + size_of(type)));
    }
    place = {objects_.number_of(std::move(found))};
  }
  return elements;
}

datum memory::advance(datum pointer, const instruction& step, const datum& index) {
  pointer = out_.pointer(pointer);
  const auto is_on_host = [&](target place) { return is_in<host_object>(place); };
  const bool is_fixed =
      index.is_literal() || (index.bits && std::ranges::all_of(pointer.targets, is_on_host));
  if (index.is_undefined() || is_fixed || pointer.is_undefined()) {
    const auto bytes = static_cast<std::int64_t>(step.immediate * index.bits.value_or(1));
    for (target& place : pointer.targets) place.offset += bytes;
    return pointer;
  }
  for (target& place : pointer.targets) {
    const auto* host = std::get_if<host_object>(&objects_[place.object]);
    if (host == nullptr || step.extent == 0 || pointer.stride != 0) continue;
    place = {objects_.number_of(
        host_object{host->start + place.offset, step.extent, host->is_constant})};
  }
  const std::int64_t stride = std::gcd(pointer.stride, step.immediate);
  const auto times = [](value steps, std::int64_t factor) {
    return factor == 1 ? steps : steps * factor;
  };
  const value added = times(out_.number(index, u64), step.immediate / stride);
  pointer.computed =
      pointer.computed ? times(*pointer.computed, pointer.stride / stride) + added : added;
  pointer.stride = stride;
  return pointer;
}

datum memory::ordinal(const datum& pointer, const datum& beside) {
  // Objects that are not the host's lie above all of its addresses, and far apart.
  const auto start_of = [&](target place) -> std::uint64_t {
    const auto* host = std::get_if<host_object>(&objects_[place.object]);
    return place.offset +
           (host != nullptr ? host->start : (std::uint64_t{place.object} + 256) << 50U);
  };
  const auto is_near = [&](target place) {
    return std::ranges::any_of(beside.targets, [&](target other) {
      return other.object == place.object ||
             (is_in<host_object>(place) && is_in<host_object>(other));
    });
  };
  datum start;
  for (std::size_t i = 0; i < pointer.targets.size(); ++i) {
    const target place = pointer.targets[i];
    datum own = literal(start_of(place));
    // A host address in a kernel's code would have it compiled again in every run.
    if (is_in<host_object>(place) &&
        (pointer.computed || pointer.choice || beside.computed || beside.choice) &&
        own.bits >= null_page) {
      own = computed(out_.function().parameter(start_of(place)));
    }
    start = out_.choose(out_.points_to(pointer, i), own, start);
  }
  if (!pointer.computed || std::ranges::none_of(pointer.targets, is_near)) return start;
  return computed(out_.number(start, u64) + *pointer.computed * pointer.stride);
}

location memory::location_of(const datum& pointer, std::size_t number) {
  return {pointer.targets[number].offset, pointer.stride, pointer.computed,
          out_.points_to(pointer, number)};
}

datum memory::load(const datum& pointer, value_type type) {
  const datum from = out_.pointer(pointer);
  datum loaded;
  for (std::size_t i = 0; i < from.targets.size(); ++i) {
    const location place = location_of(from, i);
    const std::size_t number = from.targets[i].object;
    const datum found = std::visit(
        overloaded{[&](const local_object&) { return load_local(number, place, type.bytes()); },
                   [&](const host_object& source) { return load_host(source, place, type); },
                   [&](const vector_object& source) {
                     return vectors_.load(source, place, type.bytes());
                   }},
        objects_[number]);
    loaded = out_.choose(
        place.is_used, type.is == value_type::kind::pointer ? out_.pointer(found) : found, loaded);
  }
  return loaded;
}

void memory::store(const datum& pointer, std::size_t bytes, const datum& stored) {
  const datum to = out_.pointer(pointer);
  for (std::size_t i = 0; i < to.targets.size(); ++i) {
    const location place = location_of(to, i);
    const std::size_t number = to.targets[i].object;
    std::visit(overloaded{[&](const local_object&) { store_local(number, place, bytes, stored); },
                          [&](const vector_object& target) {
                            vectors_.store(target, place, bytes, stored);
                          },
                          [&](const host_object& target) {
                            if (target.start >= null_page) refuse_host_write();
                            state_.fail_if(place.is_used, "wrote through a null pointer");
                          }},
               objects_[number]);
  }
}

datum memory::update(const datum& pointer, const atomic_update& change) {
  const datum to = out_.pointer(pointer);
  datum before;
  for (std::size_t i = 0; i < to.targets.size(); ++i) {
    const location place = location_of(to, i);
    const auto* target = std::get_if<vector_object>(&objects_[to.targets[i].object]);
    if (target == nullptr) refuse("has an atomic operation on something that is in no vector");
    before = out_.choose(place.is_used, vectors_.update(*target, place, change), before);
  }
  return before;
}

/// Visits each offset in an object of `extent` bytes that an access may start at.
void memory::for_each_candidate(const location& place, std::int64_t extent, std::size_t bytes,
                                const candidate_visitor& visit) {
  constexpr const char* outside = "used an index outside one of its own arrays";
  const std::int64_t last = extent - static_cast<std::int64_t>(bytes);
  if (!place.steps) {
    if (place.offset < 0 || place.offset > last) return state_.fail_if(place.is_used, outside);
    return visit(place.offset, place.is_used);
  }
  const std::int64_t first = (place.offset % place.stride + place.stride) % place.stride;
  const std::int64_t count = first > last ? 0 : (last - first) / place.stride + 1;
  const value index = *place.steps + (place.offset - first) / place.stride;
  state_.fail_if(out_.both(place.is_used, computed(index >= count)), outside, index);
  for (std::int64_t next = 0; visit && next < count; ++next) {
    visit(first + next * place.stride,
          out_.both(place.is_used, computed(cast(u32, index) == next)));
  }
}

datum memory::load_local(std::size_t number, const location& place, std::size_t bytes) {
  const auto [extent, cell_bytes] = std::get<local_object>(objects_[number]);
  datum loaded;
  if (has_split_cells_) return loaded;
  for_each_candidate(
      place, extent, bytes,
      [&, width = std::size_t(cell_bytes)](std::size_t offset, const datum& is_used) {
        datum found;
        for (std::size_t done = 0; done < bytes;) {
          const std::size_t within = (offset + done) % width;
          const std::size_t taken = std::min(width - within, bytes - done);
          const datum& cell = state_[first_cells_[number] + (offset + done) / width];
          const datum part = part_of(out_, cell, within, taken);
          found = taken == bytes ? part : with_part(out_, found, bytes, done, part);
          done += taken;
        }
        loaded = out_.choose(is_used, found, loaded);
      });
  return loaded;
}

void memory::store_local(std::size_t number, const location& place, std::size_t bytes,
                         const datum& stored) {
  auto& [extent, cell_bytes] = std::get<local_object>(objects_[number]);
  if (number >= objects_.arguments())
    return store_leaf(first_cells_[number] + place.offset / 8, place.offset % 8, bytes, stored);
  const std::int64_t fitting =
      std::gcd(std::gcd(cell_bytes, std::int64_t(bytes)), std::gcd(place.offset, place.stride));
  if (std::exchange(cell_bytes, fitting) != fitting) has_split_cells_ = true;
  if (has_split_cells_) return;
  const std::size_t width = cell_bytes;
  for_each_candidate(place, extent, bytes, [&](std::size_t offset, const datum& is_used) {
    for (std::size_t done = 0; done < bytes; done += width) {
      const std::size_t cell = first_cells_[number] + (offset + done) / width;
      state_.set(cell, out_.choose(is_used, part_of(out_, stored, done, width), state_[cell]));
    }
  });
}

/// The thunk gives each leaf a cell, however narrow it is. The leaf of a record may come in pieces.
void memory::store_leaf(std::size_t cell, std::size_t first, std::size_t bytes,
                        const datum& stored) {
  const datum& before = state_[cell];
  if (first == 0 && size_of(before.type.value_or(u8)) <= bytes) return state_.set(cell, stored);
  const std::uint64_t mask = UINT64_MAX >> (64 - 8 * bytes) << (8 * first);
  const value others = out_.number(with_part(out_, {}, 8, 0, before), u64) & ~mask;
  state_.set(cell, with_part(out_, computed(others), 8, first, stored));
}

/// Undefined if the memory cannot be read.
datum memory::capture(const host_object& source, std::int64_t offset, value_type type) {
  const std::uintptr_t address = source.start + offset;
  std::uint64_t bits = 0;
  const auto bytes = std::as_writable_bytes(std::span(&bits, 1)).first(type.bytes());
  const std::uintptr_t in_functor = address - address_of(request_.functor);
  if (in_functor < request_.functor_size && in_functor + bytes.size() <= request_.functor_size) {
    std::memcpy(bytes.data(), static_cast<const std::byte*>(request_.functor) + in_functor,
                bytes.size());
  } else if (!read_host(address, bytes)) {
    return {};
  }
  datum found = literal({type.container(), bits});
  if (!source.is_constant) found.origin = address;
  return found;
}

datum memory::load_host(const host_object& source, const location& place, value_type type) {
  if (source.start < null_page) {
    state_.fail_if(place.is_used, "read through a null pointer");
    return {};
  }
  if (!place.steps) {
    datum found = capture(source, place.offset, type);
    if (found.is_undefined()) state_.fail_if(place.is_used, "read through a pointer that dangles");
    return found;
  }
  if (source.bytes == 0)
    refuse("indexes host memory of unknown length; keep the data in a device_vector");

  const bool is_pointer = type.is == value_type::kind::pointer;
  const auto bytes = static_cast<std::int64_t>(size_of(type.container()));
  if (!is_pointer && source.bytes / place.stride > max_chosen_numbers && type.bits == 8 * bytes &&
      std::gcd(place.offset, place.stride) % bytes == 0) {
    return load_host_table(source, place, type.container());
  }
  datum loaded;
  for_each_candidate(
      place, source.bytes, type.bytes(), [&](std::int64_t offset, const datum& is_used) {
        const datum found = capture(source, offset, type);
        loaded = out_.choose(is_used, is_pointer ? out_.pointer(found) : found, loaded);
      });
  return loaded;
}

datum memory::load_host_table(const host_object& source, const location& place, dtype type) {
  const auto bytes = static_cast<std::int64_t>(size_of(type));
  const std::int64_t count = source.bytes / bytes;
  const auto [table, is_new] = uploads_.try_emplace({source.start, type});
  if (is_new || table->second.size() < count) {
    std::vector<std::byte> contents(count * bytes);
    if (!read_host(source.start, contents))
      refuse("indexes an array through a pointer that dangles");
    table->second =
        detail::upload(request_.call, contents, count, type, detail::placement(request_.where));
  }
  for_each_candidate(place, source.bytes, bytes, {});
  const value index = place.steps.value() * (place.stride / bytes) + place.offset / bytes;
  return computed(out_.function().read(table->second, cast(i64, select(index < count, index, 0))));
}

std::vector<std::string> memory::strings_at(const datum& pointer) {
  std::vector<std::string> strings;
  const datum text = out_.pointer(pointer);
  for (const target place : text.targets) {
    const auto* host = std::get_if<host_object>(&objects_[place.object]);
    if (host == nullptr || text.stride != 0) refuse("prints a string that it has made or indexed");
    std::string& found = strings.emplace_back();
    char next = 0;
    while (read_host(host->start + place.offset + found.size(),
                     std::as_writable_bytes(std::span(&next, 1))) &&
           next != 0) {
      found += next;
    }
  }
  return strings;
}

}  // namespace fusile::lift

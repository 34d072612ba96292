#include "lift/argument_uses.hpp"

#include <cstdlib>
#include <set>

#include "lift/library_calls.hpp"

namespace fusile::lift {
namespace {

/// A pointer with more places than this is stepped by a loop.
constexpr std::size_t max_places = 64;

/// Where a pointer may point in an argument of `size` bytes. An offset that varies is left out: the
/// argument then stays in memory, and the kernel checks the access.
struct place {
  std::int64_t size;
  std::optional<std::int64_t> offset;

  friend auto operator<=>(const place&, const place&) = default;
};

using places = std::set<place>;

[[noreturn]] void refuse_neighbour() {
  refuse("reaches another element from the address of its argument; capture a pointer to them");
}

class pointer_tracker {
 public:
  explicit pointer_tracker(const program& code) : code_(code), found_(code.values.size()) {
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (value_id id = 0; id < code.values.size(); ++id) {
        const places now = places_of(code.values[id]);
        for (const place next : now) has_changed = add(found_[id], next) || has_changed;
      }
    }
  }

  const places& operator[](value_id id) const { return found_[id]; }

 private:
  static bool add(places& known, place next) {
    if (known.size() >= max_places) next.offset.reset();
    // Without its offsets, a pointer that a loop steps is not taken to have left the argument.
    if (known.contains({next.size, {}})) return false;
    if (!next.offset) std::erase_if(known, [&](place old) { return old.size == next.size; });
    return known.insert(next).second;
  }

  places places_of(const instruction& line) const {
    if (line.code == opcode::call && line.text == lifted_argument_symbol)
      return {{code_.values[line.operands[1]].immediate, 0}};
    places all;
    switch (line.code) {
      case opcode::advance:
        for (const auto& [size, offset] : found_[line.operands[0]]) {
          const bool is_fixed = offset && line.operands.size() == 1;
          all.insert({size, is_fixed ? std::optional(*offset + line.immediate) : std::nullopt});
        }
        break;
      case opcode::phi:
      case opcode::select:
      case opcode::bit_cast:
      case opcode::pointer_to_integer:
      case opcode::integer_to_pointer:
        for (std::size_t i = 0; i < line.operands.size(); i += line.code == opcode::phi ? 2 : 1)
          all.insert(found_[line.operands[i]].begin(), found_[line.operands[i]].end());
        break;
      default: break;
    }
    return all;
  }

  const program& code_;
  std::vector<places> found_;
};

void check_access(const places& reached, const instruction& line) {
  for (const auto& [size, offset] : reached) {
    if (offset && (*offset < 0 || *offset + std::int64_t(line.type.bytes()) > size))
      refuse_neighbour();
  }
}

/// Steps as long as the argument, of a number that varies, can only lead to other elements.
void check_step(const places& from, const instruction& step) {
  for (const auto& [size, offset] : from) {
    const bool varies = !offset || step.operands.size() > 1;
    if (varies && step.extent == 0 && std::abs(step.immediate) >= size) refuse_neighbour();
  }
}

}  // namespace

bool check_argument_uses(const program& code) {
  const pointer_tracker reached(code);
  bool assigns = false;
  for (const instruction& line : code.values) {
    switch (line.code) {
      case opcode::advance: check_step(reached[line.operands[0]], line); continue;
      case opcode::load: check_access(reached[line.operands[0]], line); continue;
      case opcode::store: check_access(reached[line.operands[1]], line); break;
      case opcode::atomic_update:
      case opcode::compare_exchange:
      case opcode::call: break;
      default: continue;
    }
    // An address that is stored, or passed to a library, may be written through as well.
    for (const value_id operand : line.operands) assigns = assigns || !reached[operand].empty();
  }
  return assigns;
}

}  // namespace fusile::lift

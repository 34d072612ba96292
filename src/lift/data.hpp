#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "graph/arithmetic.hpp"
#include "lift/program.hpp"
#include "ops/composer.hpp"

// What a value of a program is, as far as that is known when one call of the functor is lifted.
namespace fusile::lift {

using graph::op;
using graph::value;
using graph::values;

/// A place in one of the objects of `memory`.
struct target {
  std::size_t object = 0;
  std::int64_t offset = 0;

  friend bool operator==(const target&, const target&) = default;
};

/// All that a kernel's code can depend on of a number or a pointer. An undefined value has no type.
struct form {
  std::optional<dtype> type = {};
  /// A pointer lies some multiple of `stride` bytes from one of these.
  small_vector<target, 1> targets = {};
  std::int64_t stride = 0;

  bool is_pointer() const { return !targets.empty(); }
  bool is_undefined() const { return !type && !is_pointer(); }

  friend bool operator==(const form&, const form&) = default;
};

struct datum : form {
  /// A number that the kernel computes, or for a pointer with a stride its u64 multiple of that.
  std::optional<value> computed = {};
  /// The u32 number of a pointer's target, if it has several.
  std::optional<value> choice = {};
  /// The bits of a number, if the host knows them.
  std::optional<std::uint64_t> bits = {};
  /// The host address of a number that was captured. It is passed at launch.
  std::uintptr_t origin = 0;

  bool is_literal() const { return bits && !computed && origin == 0; }
  bool is(bool truth) const { return is_literal() && (*bits != 0) == truth; }
};

inline datum literal(scalar number) { return {{number.type()}, {}, {}, number.bits()}; }
inline datum computed(value number) { return {{number.type()}, number}; }
inline datum pointer_to(target place) { return {{{}, {place}}}; }

inline dtype unsigned_type(std::size_t bytes) { return integer_type(bytes, /*is_signed=*/false); }

/// In memory a boolean is a byte.
inline value as_stored(value x) { return x.type() == boolean ? cast(u8, x) : x; }

/// An integer or boolean as another. It is written so that algorithms/recognize.hpp sees through
/// the changes of type that compiled code is full of.
value resized(value x, dtype type);

/// The same bits as another type of the same size.
value reinterpreted(value x, dtype type);

/// Writes the function that the data are values of.
class emitter {
 public:
  /// `resolve` makes a pointer of a number.
  explicit emitter(std::function<datum(const datum&)> resolve) : resolve_(std::move(resolve)) {}

  ops::composer& function() { return function_; }
  graph::builder& code() { return function_.code(); }

  /// A parameter. Those of one origin and type are one.
  value captured(std::uintptr_t origin, scalar number);

  /// The bits of a number as `type`. Undefined ones are zero.
  value number(const datum& x, dtype type);
  datum pointer(const datum& x) { return x.type ? resolve_(x) : x; }

  /// Widens `common` until it can hold `x`. Unless `merges`, a few places in one object stay apart.
  void widen(form& common, const datum& x, bool merges);

  /// Appends what tells `x` from other data of its form.
  void flatten(const datum& x, const form& common, values& flat);
  /// Takes them from the front of `flat`.
  static datum unflatten(const form& common, std::span<const value>& flat);

  datum choose(const datum& condition, const datum& if_true, const datum& if_false);
  datum both(const datum& a, const datum& b);
  datum either(const datum& a, const datum& b);
  datum negation(const datum& x);

  /// Whether a pointer has its target of this number.
  datum points_to(const datum& x, std::size_t number);

  /// Runs `body` only where `condition` holds. Elsewhere the result is undefined.
  datum when(const datum& condition, const std::function<datum()>& body);

 private:
  std::function<datum(const datum&)> resolve_;
  ops::composer function_;
  std::map<std::pair<std::uintptr_t, dtype>, graph::instruction> parameters_;
};

}  // namespace fusile::lift

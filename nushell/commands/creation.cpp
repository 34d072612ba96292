#include <fusile/creation.hpp>
#include <fusile/random.hpp>

#include "command.hpp"
#include "entropy.hpp"

namespace fusile::nu {
namespace {

constexpr parameter first_length{role::required, "length", "Int", "The length of the first axis"};
constexpr parameter more_lengths{role::rest, "lengths", "Int", "The lengths of further axes"};
constexpr parameter seed_flag{role::flag, "seed", "Int",
                              "Gives the same numbers every time; by default, a fresh one", 's'};
constexpr parameter generator_flag{role::flag, "generator", "String",
                                   "philox, the default, which fuses, or mtgp32", 'g'};

/// From the first of the arguments to the last.
span extent(std::span<const item> arguments) {
  return {span_of(arguments.front()).start, span_of(arguments.back()).end};
}

outcome filled(const call& made, double value, std::span<const item> lengths) {
  const shape wanted = to_shape(lengths, 1);
  const device where = made.device();
  return blaming(extent(lengths), [&] { return full(wanted, value, made.dtype(), where); });
}

outcome identity(const call& made) {
  const std::int64_t order = to_shape(made.positionals(), 1)[0];
  const device where = made.device();
  return blaming(extent(made.positionals()), [&] { return eye(order, made.dtype(), where); });
}

outcome progression(const call& made) {
  const std::span<const item> given = made.positionals();
  const span at = extent(given);
  const item start = given.size() > 1 ? given[0] : make_int(0, at);
  const item& stop = made.positional(given.size() > 1 ? 1 : 0);
  const item step = given.size() > 2 ? given[2] : make_int(1, at);
  const device where = made.device();
  const dtype type = made.dtype();
  const auto is_int = [](const item& value) { return type_of(value) == "int"; };
  if (!is_int(start) || !is_int(stop) || !is_int(step)) {
    return blaming(at, [&] {
      return arange(to_element(start, type), to_element(stop, type), to_real(step), type, where);
    });
  }

  const array ints = blaming(
      at, [&] { return arange(to_integer(start), to_integer(stop), to_integer(step), where); });
  // Odd and even multiples of the spacing take turns, so the two at each end need the most digits.
  const std::int64_t count = ints.size();
  for (const std::uint64_t position : {std::int64_t{0}, std::int64_t{1}, count - 2, count - 1}) {
    if (std::cmp_greater_equal(position, count)) continue;
    to_element(make_int(to_integer(start) + position * to_integer(step), at), type);
  }
  return ints.astype(type);
}

/// Calls `draw` with the generator, shape, dtype and device that were asked for. Its errors are put
/// at the last that was given of the flags named `parameters`.
template <class Draw>
array drawn(const call& made, std::initializer_list<const char*> parameters, const Draw& draw) {
  const shape lengths = to_shape(made.positionals(), 1);
  const device where = made.device();
  const dtype type = made.dtype();
  const item* given_seed = made.flag("seed");
  const std::uint64_t seed = given_seed != nullptr ? to_integer(*given_seed) : entropy();

  span at = extent(made.positionals());
  for (const char* name : parameters) {
    if (const item* value = made.flag(name)) at = span_of(*value);
  }
  const auto from = [&](auto source) {
    return blaming(at, [&] { return draw(source, lengths, type, where); });
  };
  const item* generator = made.flag("generator");
  if (generator == nullptr || to_text(*generator) == "philox") return from(random::philox(seed));
  if (to_text(*generator) == "mtgp32") return from(random::mtgp32(seed));
  refuse(span_of(*generator), "unknown generator \"{}\": use philox or mtgp32",
         to_text(*generator));
}

outcome uniform(const call& made) {
  const dtype type = made.dtype();
  const double low = made.real_flag("low", 0, type);
  const double high = made.real_flag("high", 1, type);
  return drawn(made, {"low", "high"}, [&](auto& source, const auto& lengths, auto... options) {
    return low == 0 && high == 1 ? random::uniform(source, lengths, options...)
                                 : random::uniform(source, lengths, low, high, options...);
  });
}

outcome normal(const call& made) {
  const dtype type = made.dtype();
  const double mean = made.real_flag("mean", 0, type);
  const double deviation = made.real_flag("stddev", 1, type);
  return drawn(made, {"mean", "stddev"}, [&](auto& source, const auto& lengths, auto... options) {
    return random::normal(source, lengths, mean, deviation, options...);
  });
}

/// A bound, which must lie where `type` holds every integer.
std::int64_t integer_bound(const call& made, const char* name, std::int64_t fallback, dtype type) {
  const item* given = made.flag(name);
  if (given == nullptr) return fallback;
  const std::int64_t bound = to_integer(*given);
  const std::int64_t limit = std::int64_t{1} << (type == f64 ? 53 : 24);
  if (bound < -limit || bound > limit) {
    refuse(span_of(*given), "{} holds integers exactly only up to {}", to_string(type), limit);
  }
  return bound;
}

outcome integers(const call& made) {
  return drawn(made, {"low", "high"},
               [&](auto& source, const auto& lengths, dtype type, device where) {
                 const std::int64_t low = integer_bound(made, "low", 0, type);
                 const std::int64_t high = integer_bound(made, "high", 2, type);
                 return random::integers(source, lengths, low, high, where).astype(type);
               });
}

}  // namespace

const command_family creation_commands{
    {"zeros",
     "Make a matrix of zeros.",
     "create new empty",
     flow::nothing_to_matrix,
     {first_length, more_lengths, device_flag, dtype_flag},
     {{"Two rows of three", "@ zeros 2 3 | @ into-nu", "[[0 0 0] [0 0 0]]"}},
     [](const call& made) { return filled(made, 0, made.positionals()); }},
    {"ones",
     "Make a matrix of ones.",
     "create new",
     flow::nothing_to_matrix,
     {first_length, more_lengths, device_flag, dtype_flag},
     {{"A column", "@ ones 2 1 | @ into-nu", "[[1] [1]]"}},
     [](const call& made) { return filled(made, 1, made.positionals()); }},
    {"full",
     "Make a matrix with one value everywhere.",
     "create fill constant",
     flow::nothing_to_matrix,
     {{role::required, "value", "Number", "The value"},
      first_length,
      more_lengths,
      device_flag,
      dtype_flag},
     {{"Three halves", "@ full 0.5 3 | @ into-nu", "[0.5 0.5 0.5]"}},
     [](const call& made) {
       const double value = to_element(made.positional(0), made.dtype());
       return filled(made, value, made.positionals().subspan(1));
     }},
    {"identity",
     "Make an identity matrix.",
     "create eye unit diagonal",
     flow::nothing_to_matrix,
     {{role::required, "order", "Int", "The number of rows and columns"}, device_flag, dtype_flag},
     {{"Two by two", "@ identity 2 | @ into-nu", "[[1 0] [0 1]]"}},
     identity},
    {"arange",
     "Make a vector of evenly spaced numbers.",
     "create range sequence iota",
     flow::nothing_to_matrix,
     {{role::required, "start", "Number", "The first number; if it is alone, the stop, from 0"},
      {role::optional, "stop", "Number", "The end, which is left out"},
      {role::optional, "step", "Number", "The spacing, 1 by default"},
      device_flag,
      dtype_flag},
     {{"Count from 0", "@ arange 3 | @ into-nu", "[0 1 2]"},
      {"Count in halves", "@ arange 1 2.5 0.5 | @ into-nu", "[1 1.5 2]"}},
     progression},
    {"random uniform",
     "Draw floats evenly from [low, high).",
     "rand float sample",
     flow::nothing_to_matrix,
     {first_length,
      more_lengths,
      {role::flag, "low", "Number", "The least value, 0 by default"},
      {role::flag, "high", "Number", "The bound, which is never drawn; 1 by default"},
      seed_flag,
      generator_flag,
      device_flag,
      dtype_flag},
     {{"Points in a square", "@ random uniform 5 2 --low -1 --high 1 --seed 7 | @ into-nu"}},
     uniform},
    {"random normal",
     "Draw floats from a normal distribution.",
     "randn gaussian noise sample",
     flow::nothing_to_matrix,
     {first_length,
      more_lengths,
      {role::flag, "mean", "Number", "The mean, 0 by default"},
      {role::flag, "stddev", "Number", "The standard deviation, 1 by default"},
      seed_flag,
      generator_flag,
      device_flag,
      dtype_flag},
     {{"Five heights", "@ random normal 5 --mean 170 --stddev 10 | @ into-nu"}},
     normal},
    {"random integers",
     "Draw whole numbers evenly from [low, high).",
     "randint dice sample",
     flow::nothing_to_matrix,
     {first_length,
      more_lengths,
      {role::flag, "low", "Int", "The least value, 0 by default"},
      {role::flag, "high", "Int", "The bound, which is never drawn; 2 by default"},
      seed_flag,
      generator_flag,
      device_flag,
      dtype_flag},
     {{"Five dice", "@ random integers 5 --low 1 --high 7 | @ into-nu"}},
     integers},
};

}  // namespace fusile::nu

#pragma once

#include <fusile/mpi/array.hpp>
#include <fusile/npy.hpp>
#include <fusile/random.hpp>

// New arrays, with their rows shared out evenly. Each has the values that the plain function of its
// name gives, at any number of ranks.
namespace fusile::mpi {

/// A dtype, a device and a communicator may end a creating call. Where `MPI_Comm` is an integer, as
/// in MPICH, it must be written `communicator(comm)`.
template <class T>
concept creation_option = core::creation_option<T> || std::same_as<T, communicator> ||
                          (std::same_as<T, MPI_Comm> && std::is_pointer_v<T>);

namespace detail {

template <class... Arguments>
communicator communicator_among(const Arguments&... arguments) {
  std::optional<communicator> found;
  [[maybe_unused]] const auto take = [&]<class T>(const T& argument) {
    if constexpr (creation_option<T> && !core::creation_option<T>) found = argument;
  };
  (take(arguments), ...);
  return found ? *found : communicator();
}

/// `function` of the arguments that are no communicator.
template <class Function, class... Arguments>
core::array without_communicator(const Function& function, const Arguments&... arguments) {
  [[maybe_unused]] const auto kept = []<class T>(const T& argument) {
    if constexpr (creation_option<T> && !core::creation_option<T>) {
      return std::tuple();
    } else {
      return std::tuple(argument);
    }
  };
  return std::apply(function, std::tuple_cat(kept(arguments)...));
}

using draw_function = std::function<core::array(random::philox&, const shape&)>;
array draw(const char* call, random::philox& source, const shape& lengths,
           const communicator& ranks, const draw_function& make);

}  // namespace detail

/// This rank's even share of an array that is the same on every rank. Nothing is sent.
array shard(const core::array& whole, const communicator& ranks = {});

/// The ranks' parts, one after another. They may have any number of rows. Collective.
array from_local(const core::array& part, const communicator& ranks = {});

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define FUSILE_FILL(name)                                                                 \
  template <class... Arguments>                                                           \
  array name(const shape& lengths, const Arguments&... arguments) {                       \
    const auto plain = [&](const auto&... rest) { return core::name(lengths, rest...); }; \
    return shard(detail::without_communicator(plain, arguments...),                       \
                 detail::communicator_among(arguments...));                               \
  }
#define FUSILE_RANGE(name)                                                    \
  template <class... Arguments>                                               \
  array name(const Arguments&... arguments) {                                 \
    const auto plain = [](const auto&... all) { return core::name(all...); }; \
    return shard(detail::without_communicator(plain, arguments...),           \
                 detail::communicator_among(arguments...));                   \
  }
#define FUSILE_DRAW(name)                                                                        \
  template <class... Arguments>                                                                  \
  array name(random::philox& source, const shape& lengths, const Arguments&... arguments) {      \
    const auto make = [&](random::philox& from, const shape& part) {                             \
      const auto plain = [&](const auto&... rest) { return random::name(from, part, rest...); }; \
      return detail::without_communicator(plain, arguments...);                                  \
    };                                                                                           \
    return detail::draw(#name, source, lengths, detail::communicator_among(arguments...), make); \
  }
// NOLINTEND(bugprone-macro-parentheses)

FUSILE_FILL(zeros)
FUSILE_FILL(ones)
FUSILE_FILL(full)
FUSILE_RANGE(arange)
FUSILE_RANGE(linspace)

// Every rank's generator has one state, and goes on past the whole array.
FUSILE_DRAW(bits)
FUSILE_DRAW(uniform)
FUSILE_DRAW(normal)
FUSILE_DRAW(truncated_normal)
FUSILE_DRAW(exponential)
FUSILE_DRAW(integers)
FUSILE_DRAW(bernoulli)

#undef FUSILE_FILL
#undef FUSILE_RANGE
#undef FUSILE_DRAW

/// Each rank reads its own rows of a `.npy` file that all can reach. Collective.
array load(const std::string& path, const communicator& ranks = {},
           const device& where = default_device());

/// Each rank writes its own rows. As with a plain array, the file appears or changes only once all
/// of it is written. Collective.
void save(const std::string& path, const array& values);

template <fusile::detail::path_like Path>
array load(const Path& path, const communicator& ranks = {},
           const device& where = default_device()) {
  return load(path.string(), ranks, where);
}

template <fusile::detail::path_like Path>
void save(const Path& path, const array& values) {
  mpi::save(path.string(), values);
}

}  // namespace fusile::mpi

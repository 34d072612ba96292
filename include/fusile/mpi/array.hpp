#pragma once

#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include <fusile/elementwise.hpp>
#include <fusile/mpi/environment.hpp>

// Every rank makes the same calls on these arrays, in the same order, from one thread. A call that
// needs other ranks is *collective*: it runs at once, and throws on all ranks what any has met
// since the last one.
namespace fusile::mpi {

/// Which rows each rank holds: those from `starts[rank]` up to `starts[rank + 1]`.
struct partition {
  std::int64_t rows() const { return starts.back(); }
  std::int64_t first_row() const { return starts[ranks.rank()]; }

  communicator ranks;
  std::vector<std::int64_t> starts;

  /// For a slice that lacks a few rows, how a slice of its length from the very middle is cut. A
  /// stencil's slices meet there, so that each moves once.
  std::shared_ptr<const partition> centred = {};
};

class array;

inline namespace functions {}

namespace detail {

template <class T>
concept any_array = std::same_as<T, array> || std::same_as<T, core::array>;

/// Arguments of which at least one is an `mpi::array`.
template <class... Ts>
concept with_sharded = (std::same_as<Ts, array> || ...);

}  // namespace detail

/// An array whose rows are shared out among ranks, with value semantics.
///
/// It is *whole* instead if it has lost axis 0, as `sum(x, {0})` has. It is then the same on every
/// rank, and converts to a plain array.
class array {
 public:
  array() = default;

  /// A whole one.
  explicit array(core::array values) : array(std::move(values), nullptr) {}

  /// The library's side: this rank's rows, in one or more runs.
  array(core::array own_rows, std::shared_ptr<const partition> parts)
      : array(std::vector{std::move(own_rows)}, std::move(parts)) {}
  array(std::vector<core::array> runs, std::shared_ptr<const partition> parts)
      : runs_(std::make_shared<std::vector<core::array>>(std::move(runs))),
        parts_(std::move(parts)) {}
  const std::vector<core::array>& runs() const;

  array(const array&) = default;
  array(array&&) noexcept = default;
  array& operator=(const array&) & = default;
  array& operator=(array&&) & noexcept = default;
  ~array() = default;

  /// These are of all rows.
  core::shape shape() const;
  std::int64_t size() const { return shape().elements(); }
  std::size_t ndim() const { return runs().front().ndim(); }
  core::dtype dtype() const { return runs().front().dtype(); }
  core::device device() const { return runs().front().device(); }

  /// This rank's rows, which may be none, and the number of the first.
  const core::array& local() const;
  std::int64_t first_row() const { return parts_ ? parts_->first_row() : 0; }

  /// Null if it is whole.
  const std::shared_ptr<const partition>& parts() const { return parts_; }

  /// All rows, on every rank. Collective unless it is whole, as are `item` and `to_vector`.
  core::array gather() const;

  template <array_element T>
  T item() const {
    return gather().item<T>();
  }
  scalar item() const { return gather().item(); }

  template <array_element T>
  std::vector<T> to_vector() const {
    return gather().to_vector<T>();
  }

  /// Throws unless it is whole, so that no array is gathered by accident.
  operator core::array() const;

  [[nodiscard]] array astype(core::dtype type) const;
  [[nodiscard]] array bit_cast(core::dtype type) const;
  [[nodiscard]] array copy() const;

  /// Collective if a new row would lie on two ranks.
  [[nodiscard]] array reshape(const core::shape& lengths) const;

  /// The rows stay where they are, unless the step along axis 0 is negative. An integer there gives
  /// a whole array. Those two are collective.
  array slice(const std::vector<subscript>& part) const;
  array operator[](const subscript& part) const { return slice({part}); }

  /// `filter` by a mask, or `take` of rows.
  array operator[](const array& chosen) const;

  /// As for a plain array. Collective if rows of `values` lie on other ranks than their places.
  void set(const std::vector<subscript>& part, const array& values) &;
  void set(const std::vector<subscript>& part, const operand& values) &;

 private:
  /// Rows that came from a neighbour stay apart from the others until `local` joins them, so that
  /// the work on the others is what it would be on one rank.
  std::shared_ptr<std::vector<core::array>> runs_;
  std::shared_ptr<const partition> parts_;
};

/// The elements of a whole array, and else only the shape, so that one rank alone may print it.
std::ostream& operator<<(std::ostream& out, const array& values);

namespace detail {

using local_function = std::function<std::vector<core::array>(std::span<const core::array>)>;

/// `body` of this rank's rows of `inputs`, which broadcast against each other. It keeps the rows
/// apart, and gives arrays with as many. Collective if the inputs are cut at different rows.
std::vector<array> on_rows(const char* call, const std::vector<array>& inputs,
                           const local_function& body);

/// The same for a function of `arguments` that may be anything, and that gives a list of arrays.
template <class Function, class... Arguments>
std::vector<array> on_rows_of(const char* call, const Function& function,
                              const Arguments&... arguments) {
  std::vector<array> inputs;
  const auto collect = [&]<class T>(const T& argument) {
    if constexpr (any_array<T>) inputs.emplace_back(argument);
  };
  (collect(arguments), ...);
  return on_rows(call, inputs, [&](std::span<const core::array> rows) {
    auto next = rows.begin();
    const auto own = [&]<class T>(const T& argument) -> const auto& {
      if constexpr (any_array<T>) {
        return *next++;
      } else {
        return argument;
      }
    };
    // Braces evaluate in order.
    return std::apply(function, std::tuple<decltype(own(arguments))...>{own(arguments)...});
  });
}

}  // namespace detail
}  // namespace fusile::mpi

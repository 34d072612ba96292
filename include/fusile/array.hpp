#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <fusile/detail/never.hpp>
#include <fusile/device.hpp>
#include <fusile/dtype.hpp>
#include <fusile/scalar.hpp>
#include <fusile/shape.hpp>

namespace fusile::ops {
struct array_state;
}

namespace fusile::detail {

/// Stops the build at a write to an array that no variable holds, since nobody could read it.
template <class Values>
void refuse_write_to_temporary() {
  static_assert(never<Values>,
                "this writes to a temporary array and would change nothing, as a slice or a "
                "vector's array() is a value of its own: write a.set({subscripts}, values) on the "
                "array itself, or assign to the vector");
}

/// Tells the system that all of this fresh memory is about to be written.
void expect_to_fill(void* first, std::size_t bytes) noexcept;

}  // namespace fusile::detail

namespace fusile::core {

class operand;

template <array_element T>
class array_view;

/// An n-dimensional array on one device.
///
/// It has value semantics, and copies share data. Operations record work and return at once; the
/// work runs, fused, when the host reads a result or on `eval`. Distinct handles may be used from
/// different threads, even when they share data.
class array {
 public:
  /// A handle with no value yet. Any use but assignment throws.
  array() = default;
  explicit array(std::shared_ptr<const ops::array_state> state) : state_(std::move(state)) {}

  array(const array&) = default;
  array(array&&) noexcept = default;
  array& operator=(const array&) & = default;
  array& operator=(array&&) & noexcept = default;
  ~array() = default;

  core::shape shape() const;
  std::size_t ndim() const;

  /// The number of elements.
  std::int64_t size() const;

  core::dtype dtype() const;
  core::device device() const;

  /// Whether the elements lie in row-major order with no gaps. Views may not; new results do.
  bool is_contiguous() const;

  /// The elements converted as by `scalar::astype`. Complex ones convert only to a complex type or
  /// to `boolean`.
  [[nodiscard]] array astype(core::dtype type) const;

  /// The same bits as another type of the same size, neither boolean nor complex. Lazy.
  [[nodiscard]] array bit_cast(core::dtype type) const;

  /// The same values on `target`. Unless they are there already, this waits and copies at once.
  [[nodiscard]] array to(const core::device& target) const;

  /// The elements in row-major order under a new shape. One length may be -1, for the rest.
  [[nodiscard]] array reshape(const core::shape& lengths) const;

  /// The same elements, contiguous, and once evaluated in a buffer no larger than they need.
  [[nodiscard]] array copy() const;

  /// A view of a part, or a lazy copy of a tiny one. Axes past the last subscript are taken whole.
  array slice(const std::vector<subscript>& part) const;

  /// `slice({part})`.
  array operator[](const subscript& part) const { return slice({part}); }

  /// `filter` by a boolean mask, which waits, or `take` of rows by integers.
  array operator[](const array& chosen) const;

  /// Replaces a part with `values`, which are broadcast to it and converted to this array's dtype.
  /// Copies and views made earlier keep their values.
  void set(const std::vector<subscript>& part, const operand& values) &;

  /// The same for what `(*this)[chosen]` reads. Of equal indices the last wins, and they are
  /// checked as by `take`. With a mask, it waits only if each chosen element or row has values of
  /// its own.
  template <std::same_as<array> Chosen>
  void set(const Chosen& chosen, const operand& values) & {
    *this = with_chosen(chosen, values);
  }

  // A write to a temporary, such as `a.slice(...) = b`, does not compile.
  template <class Values = array>
  void operator=(const Values& /*values*/) && {  // NOLINT(misc-unconventional-assign-operator)
    detail::refuse_write_to_temporary<Values>();
  }
  template <class Values>
  void set(const std::vector<subscript>& /*part*/, const Values& /*values*/) && {
    detail::refuse_write_to_temporary<Values>();
  }

  template <std::same_as<array> Chosen, class Values>
  void set(const Chosen& /*chosen*/, const Values& /*values*/) && {
    detail::refuse_write_to_temporary<Values>();
  }

  /// Waits for the only element and converts it to `T`, which may round it. Throws unless `size()`
  /// is 1 and the value lies in the range of `T`.
  template <array_element T>
  T item() const {
    if constexpr (complex_number<T>) {
      T number;
      check_is_single();
      read_into("item", std::as_writable_bytes(std::span(&number, 1)), dtype_of<T>);
      return number;
    } else {
      return item_as(dtype_of<T>).template as<T>();
    }
  }
  scalar item() const;

  /// Waits for the elements and returns them in row-major order, converted as by `item`.
  template <array_element T>
  std::vector<T> to_vector() const {
    using stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    const array ready = started("to_vector", dtype_of<T>);
    std::vector<stored> values;
    values.reserve(static_cast<std::size_t>(size()));
    detail::expect_to_fill(values.data(), values.capacity() * sizeof(stored));
    values.resize(static_cast<std::size_t>(size()));
    ready.read_into("to_vector", std::as_writable_bytes(std::span(values)),
                    component_type(dtype_of<T>));
    if constexpr (std::is_same_v<T, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  /// Starts the work, and gives a `std::future` of `to_vector`, whose copy overlaps with later
  /// work. Errors come from the future, and destroying it waits. Defined in <fusile/async.hpp>.
  template <array_element T>
  auto to_vector_async() const;

  /// Like `to_vector`, into memory that the caller owns, which must be of exactly the right size.
  void copy_to(std::span<std::byte> destination, core::dtype type) const;

  /// The same with a `std::future<void>`, into a contiguous range such as a `pinned_vector`. That
  /// must be left alone until the future is ready. Defined in <fusile/async.hpp>.
  template <class Range>
  auto copy_to_async(Range&& destination) const;

  /// A snapshot for a traced function to capture and index. `T` must match the dtype.
  /// Defined in <fusile/map.hpp>.
  template <array_element T>
  array_view<T> view() const;

  /// The library's side of the handle of a real array, and of the real part of any.
  const ops::array_state& state() const;
  const ops::array_state& real_state() const;

 private:
  friend array real(const array& x);
  friend array imag(const array& x);
  friend array make_complex(const operand& real_part, const operand& imaginary_part);

  array with_chosen(const array& chosen, const operand& values) const;
  void check_is_single() const;
  scalar item_as(core::dtype type) const;
  void read_into(const char* call, std::span<std::byte> destination, core::dtype type) const;

  /// The real numbers that the host holds for these elements as `type`, contiguous and with their
  /// work started, so that a result too large for the device is refused before the host allocates
  /// for it.
  array started(const char* call, core::dtype type) const;

  /// The same values, with their work started if that succeeds. It never waits.
  array queued() const;

  std::shared_ptr<const ops::array_state> state_;
  /// Null unless it is complex. Both parts have one layout.
  std::shared_ptr<const ops::array_state> imaginary_;
};

/// An argument that may be an array or a C++ number. A number takes the type of the array beside
/// it, unless it is a float beside integers or any number beside booleans; then it keeps its own. A
/// complex number beside floats gives the complex type of their precision.
class operand {
 public:
  operand(array values) : value_(std::move(values)) {}
  operand(scalar number) : value_(number) {}

  template <arithmetic T>
  operand(T number) : value_(scalar(number)) {}

  template <complex_number T>
  operand(const T& number) : value_(std::pair<scalar, scalar>(number.real(), number.imag())) {}

  core::dtype dtype() const;
  const array* if_array() const { return std::get_if<array>(&value_); }
  const scalar* if_scalar() const { return std::get_if<scalar>(&value_); }
  const std::pair<scalar, scalar>* if_complex_number() const {
    return std::get_if<std::pair<scalar, scalar>>(&value_);
  }

 private:
  std::variant<array, scalar, std::pair<scalar, scalar>> value_;
};

/// The elements as nested lists. Of an array with over 1,000, only the ends of each axis are
/// fetched and shown.
std::string to_string(const array& values);
std::ostream& operator<<(std::ostream& out, const array& values);

}  // namespace fusile::core

#pragma once

#include <span>

#include "narrowing.hpp"
#include "protocol/connection.hpp"
#include "protocol/values.hpp"
#include "store.hpp"

namespace fusile::nu {

using matrix_record = std::vector<std::pair<std::string, named_matrix>>;

/// What a command gives back: one or several matrices, another value, or a null item for nothing.
using outcome = std::variant<item, array, named_matrix, matrix_record>;

/// Runs `work`, and puts any error from the library at `at`.
template <class Work>
auto blaming(span at, const Work& work) {
  try {
    return work();
  } catch (const error& failure) {
    throw labelled_error(at, failure.what());
  }
}

/// One use of a command: its input and arguments, and the way to ask Nushell for more.
class call {
 public:
  call(connection& shell, const store& matrices, std::int64_t id, const item& run);
  call(const call&) = delete;
  call& operator=(const call&) = delete;

  /// Lets go of the input, if that is a stream.
  ~call();

  span head() const { return arguments_["head"].as<span>(); }
  const store& matrices() const { return matrices_; }

  std::span<const item> positionals() const { return arguments_["positional"].as<item::list>(); }
  const item& positional(std::size_t index) const { return arguments_["positional"].at(index); }

  /// The flag's value, or null if it has none.
  const item* flag(std::string_view name) const;
  bool has_switch(std::string_view name) const;

  /// A flag's number, which must fit `type`.
  double real_flag(std::string_view name, double fallback, core::dtype type) const;

  /// `--axis`, which must be one of the axes of `values`.
  std::optional<int> axis(const array& values) const;

  /// `--device`, or the default device.
  core::device device() const;

  /// `--dtype`, or `fallback`.
  core::dtype dtype(core::dtype fallback = f64) const;

  /// The input, which must be a matrix.
  named_matrix named_input() const;
  array input() const { return named_input().values; }

  /// The input if it is one value, or null if it is a list stream. Refuses anything else.
  const item* input_value() const;

  /// Passes on each value of the input, which is a list stream.
  void read_input(const std::function<void(const item&)>& take) const;

  /// Makes an engine call.
  item ask(item request) const { return shell_.ask(id_, std::move(request)); }

  /// Makes an engine call that gives one value.
  item ask_value(item request) const;

  /// The number by which Nushell knows a command, if there is one of that name.
  std::optional<std::int64_t> find_command(const std::string& name) const;

  /// Runs one of Nushell's commands that gives a list, and passes on each value.
  void run_builtin(const std::string& name, const item& argument, item input,
                   const std::function<void(const item&)>& take) const;

 private:
  const item* named(std::string_view name) const;

  connection& shell_;
  const store& matrices_;
  std::int64_t id_;
  const item& arguments_;
  const item& input_;
  std::optional<std::int64_t> input_stream_;
};

/// The device that a value names.
device to_device(const item& value);

/// A shape from ints, none of which may be below `least`.
shape to_shape(std::span<const item> lengths, std::int64_t least);

/// A position along an axis of that length, counted from 0.
std::int64_t checked_index(std::int64_t index, std::int64_t length, span at);

/// The matrix in `value`, which must have the device and dtype of `other`.
array matrix_beside(const store& matrices, const item& value, const array& other);

/// A number as for `check_operand`, or a matrix as for `matrix_beside` that has the shape of
/// `other` or, with `may_stretch`, broadcasts to it.
operand operand_beside(const store& matrices, const item& value, const array& other,
                       int_rounding rounding, bool may_stretch = false);

/// A shape as Nushell would print its lengths, such as `[2, 3]`.
std::string to_list_text(const shape& lengths);

}  // namespace fusile::nu

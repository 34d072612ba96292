#pragma once

#include <fmt/core.h>

#include "protocol/item.hpp"

// Nushell's values and errors.
namespace fusile::nu {

/// An error that Nushell shows with `at` underlined. `try` sees only the message, so the cause
/// belongs there.
class labelled_error : public std::runtime_error {
 public:
  labelled_error(span at, const std::string& message) : runtime_error(message), at_(at) {}

  item to_response() const;

 private:
  span at_;
};

template <class... Arguments>
[[noreturn]] void refuse(span at, fmt::format_string<Arguments...> text, Arguments&&... arguments) {
  throw labelled_error(at, fmt::format(text, std::forward<Arguments>(arguments)...));
}

/// A value with one field, such as a `String` or a `Bool`.
item make_value(const char* type, item content, span at);
item make_int(std::int64_t value, span at);
item make_float(double value, span at);
item make_list(item::list values, span at);
item make_record(item::map fields, span at);
item make_nothing(span at);

/// A value as a command's input or output.
item to_pipeline(item value);

span span_of(const item& value);

/// The value's type as Nushell's `describe` begins it, such as `string`.
std::string type_of(const item& value);

/// The contents of a value of that type, or null for any other.
const item::list* if_list(const item& value);
const item::map* if_record(const item& value);
const item* if_content(const item& value, std::string_view type);

/// These refuse a value of another type.
double to_real(const item& value);
std::int64_t to_integer(const item& value);
const std::string& to_text(const item& value);
const item::list& to_list(const item& value);

/// A record's field, or null. With `ignores_case`, the last whose name differs only in the case of
/// ASCII letters, as in Nushell.
const item* find_column(const item::map& fields, std::string_view name, bool ignores_case);

/// The part of lists and records at a cell path such as `$.rows.0`, or null if there is none. Names
/// that need quotes are never found.
const item* follow_path(const item& value, std::string_view path);

/// If `value` is an error from earlier in the pipeline, throws it.
void pass_on_error(const item& value);

struct int_range {
  std::int64_t start = 0;
  std::int64_t step = 1;
  std::optional<std::int64_t> end;
  bool includes_end = true;
};

/// Nothing for a range of floats, and for any other value.
std::optional<int_range> if_int_range(const item& value);

}  // namespace fusile::nu

#include "io/csv_parser.hpp"

#include <csv.h>

#include <exception>
#include <new>

namespace fusile::io {
namespace {

class parser {
 public:
  parser(char separator, csv_listener& listener) : listener_(listener) {
    csv_init(&state_, CSV_REPALL_NL);
    csv_set_delim(&state_, separator);
    // Its default grows a long cell by 128 bytes at a time.
    csv_set_blk_size(&state_, 1 << 16);
  }
  parser(const parser&) = delete;
  parser& operator=(const parser&) = delete;
  ~parser() { csv_free(&state_); }

  /// Returns whether a line break was met outside quotes.
  bool feed(std::string_view text) {
    met_break_ = false;
    if (csv_parse(&state_, text.data(), text.size(), on_cell, on_break, this) != text.size())
      throw std::bad_alloc();
    if (failure_) std::rethrow_exception(failure_);
    return met_break_;
  }

 private:
  /// An exception must not pass through C.
  void guarded(const auto& work) noexcept {
    try {
      if (!failure_) work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  static void on_cell(void* text, std::size_t length, void* data) {
    auto& self = *static_cast<parser*>(data);
    self.follows_return_ = false;
    self.guarded([&] { self.listener_.take_cell({static_cast<const char*>(text), length}); });
  }

  static void on_break(int character, void* data) {
    auto& self = *static_cast<parser*>(data);
    self.met_break_ = true;
    if (character != '\n' || !self.follows_return_) self.guarded([&] { self.listener_.end_row(); });
    self.follows_return_ = character == '\r';
  }

  csv_parser state_{};
  csv_listener& listener_;
  std::exception_ptr failure_;
  bool met_break_ = false;
  bool follows_return_ = false;
};

}  // namespace

bool parse_csv(std::string_view text, char separator, csv_listener& listener) {
  parser reader(separator, listener);
  reader.feed(text.substr(0, text.size() - 1));
  return reader.feed(text.substr(text.size() - 1));
}

std::string quoted_cell(std::string_view text) {
  std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(quoted.data(), quoted.size(), text.data(), text.size());
  return quoted;
}

}  // namespace fusile::io

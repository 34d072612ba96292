// A generator's state as text; docs/random.md gives the format, which later releases must read.

#include <fmt/ranges.h>
#include <xxhash.h>

#include <charconv>

#include "base/fail.hpp"
#include "math/mtgp32.hpp"
#include "random/mtgp32_state.hpp"

namespace fusile::random {
namespace {

constexpr std::string_view magic = "fusile-random";
constexpr std::uint64_t version = 1;
constexpr std::size_t words_per_line = 9;

std::vector<std::string_view> split(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  std::vector<std::string_view> tokens;
  for (std::size_t at = text.find_first_not_of(space); at != std::string_view::npos;) {
    tokens.push_back(text.substr(at, text.find_first_of(space, at) - at));
    at = text.find_first_not_of(space, at + tokens.back().size());
  }
  return tokens;
}

std::string checksum(std::span<const std::string_view> tokens) {
  const std::string joined = fmt::format("{}", fmt::join(tokens, " "));
  return fmt::format("{:016x}", XXH3_64bits(joined.data(), joined.size()));
}

std::string sealed(std::string_view generator_name, std::string_view fields) {
  const std::string text = fmt::format("{} {} {}\n{}", magic, version, generator_name, fields);
  return fmt::format("{}checksum {}\n", text, checksum(split(text)));
}

/// `text` without its byte-order mark, and as ASCII if the mark was UTF-16's.
std::string without_encoding(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) return std::string(text.substr(3));
  if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return std::string(text);
  std::string narrow(text.substr(2));
  std::erase(narrow, '\0');
  return narrow;
}

/// Takes the fields of a saved state in order, once it has checked the whole.
class reader {
 public:
  reader(std::string_view generator_name, std::string_view saved)
      : name_(generator_name), text_(without_encoding(saved)), tokens_(split(text_)) {
    if (tokens_.empty() || tokens_.front() != magic) {
      fail(
          "{}::restore: this is no saved generator: it must be the text that save gave, which "
          "starts with \"{}\"",
          name_, magic);
    }
    if (const std::uint64_t found = field(magic); found != version) {
      fail(
          "{}::restore: the state has format version {}, and this release reads version {}; use a "
          "later release",
          name_, found, version);
    }
    if (tokens_.back() != checksum(std::span(tokens_).first(tokens_.size() - 2))) refuse();
    if (const std::string_view found = next(); found != name_) {
      fail("{0}::restore: the state is that of {1}; use {1}::restore", name_, found);
    }
  }
  reader(const reader&) = delete;
  reader& operator=(const reader&) = delete;

  template <class Number>
  Number number(int base) {
    const std::string_view token = next();
    Number parsed = 0;
    const auto [end, problem] = std::from_chars(token.begin(), token.end(), parsed, base);
    if (problem != std::errc() || end != token.end()) refuse();
    return parsed;
  }

  std::uint64_t field(std::string_view label) {
    if (next() != label) refuse();
    return number<std::uint64_t>(10);
  }

  void finish() {
    if (next() != "checksum" || taken_ + 1 != tokens_.size()) refuse();
  }

 private:
  std::string_view next() {
    if (taken_ == tokens_.size()) refuse();
    return tokens_[taken_++];
  }

  [[noreturn]] void refuse() const {
    fail("{}::restore: the saved state is damaged: it was cut short, added to or changed", name_);
  }

  std::string_view name_;
  std::string text_;
  std::vector<std::string_view> tokens_;
  std::size_t taken_ = 0;
};

}  // namespace

std::string philox::save() const {
  return sealed("philox",
                fmt::format("seed {}\nstream {}\nposition {}\n", seed_, stream_, position_));
}

philox philox::restore(std::string_view saved) {
  reader fields("philox", saved);
  const std::uint64_t seed = fields.field("seed");
  philox restored(seed, fields.field("stream"));
  restored.discard(fields.field("position"));
  fields.finish();
  return restored;
}

std::string mtgp32::save() const {
  static_assert(math::mtgp32::window_words % words_per_line == 0);
  std::string fields =
      fmt::format("seed {}\nstreams {}\nposition {}\n", seed_, streams_, position_);
  const std::vector<std::uint32_t> windows = mtgp32_internals::windows(*this);
  for (auto line = windows.begin(); line != windows.end(); line += words_per_line) {
    fields += fmt::format("{:08x}\n", fmt::join(line, line + words_per_line, " "));
  }
  return sealed("mtgp32", fields);
}

mtgp32 mtgp32::restore(std::string_view saved) {
  reader fields("mtgp32", saved);
  const std::uint64_t seed = fields.field("seed");
  mtgp32 restored(seed, fields.field("streams"));
  const std::uint64_t position = fields.field("position");
  std::vector<std::uint32_t> windows(restored.streams() * math::mtgp32::window_words);
  for (std::uint32_t& word : windows) word = fields.number<std::uint32_t>(16);
  fields.finish();
  mtgp32_internals::resume(restored, windows, position);
  return restored;
}

}  // namespace fusile::random

#include "io/npy_header.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdint>
#include <functional>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace fusile::io {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr const char* text_mode_copy =
    "it was copied or saved as text, which changed its bytes; copy the original in binary mode";

bool is_printable(char c) { return c >= ' ' && c <= '~'; }

/// A little of a file's text, safe to show on a terminal.
std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 24));
  std::ranges::replace_if(shown, std::not_fn(is_printable), '?');
  return shown;
}

/// Says what a file without the magic seems to be.
std::string mistaken_identity(std::string_view start) {
  if (start.empty()) return "the file is empty";
  if (magic.starts_with(start)) return "the file ends inside its header";
  if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
    return "it is a zip archive, such as an .npz; use load_npz, or unzip it and load one of its "
           ".npy files";
  }
  if (start.starts_with("\x1f\x8b")) return "it is compressed with gzip; unpack it first";
  if (start.starts_with("\x80")) return "it seems to be a pickle; write it with numpy.save";
  // Re-encoding replaces the magic's first byte, and may put a byte-order mark before it.
  if (start.substr(0, 12).find(magic.substr(1)) != std::string_view::npos) return text_mode_copy;
  const auto is_control = [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); };
  if (start.starts_with("\xff\xfe") || std::ranges::none_of(start, is_control)) {
    return "it is text, such as a CSV, not a .npy file; convert it with numpy.loadtxt and "
           "numpy.save";
  }
  return "it is not a .npy file: it does not start with \\x93NUMPY";
}

/// NumPy's name for a dtype, without the byte order, such as `f4`.
std::string type_code(dtype type) {
  if (type == boolean) return "b1";
  if (type == bf16)
    throw error("NumPy has no type for bf16; save astype(f32), which holds it exactly");
  if (is_complex(type)) return fmt::format("c{}", size_of(type));
  const char kind = is_float(type) ? 'f' : (is_signed_integer(type) ? 'i' : 'u');
  return fmt::format("{}{}", kind, size_of(type));
}

[[noreturn]] void refuse_dtype(std::string_view kind) {
  throw unsupported_contents(
      fmt::format("it holds {}; an array holds booleans, integers, floats of 16 to 64 bits, or "
                  "complex numbers of 64 or 128",
                  kind));
}

void apply_descr(std::string_view descr, npy_header& header) {
  std::string_view code = descr;
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  for (const dtype type :
       {boolean, i8, i16, i32, i64, u8, u16, u32, u64, f16, f32, f64, c64, c128}) {
    if (code != type_code(type)) continue;
    header.type = type;
    header.swapped = descr.find_first_of("<>") == 0 && descr.front() != host_order;
    return;
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kinds{{
      {"O", "Python objects, which are never unpickled"},
      {"SU", "strings"},
      {"Mm", "dates or durations"},
  }};
  for (const auto& [letters, kind] : kinds) {
    if (code.find_first_of(letters) != 0) continue;
    refuse_dtype(fmt::format("{} (dtype '{}')", kind, excerpt(descr)));
  }
  refuse_dtype(fmt::format("dtype '{}'", excerpt(descr)));
}

/// Reads the few Python literals that a header holds. Nothing here depends on the locale.
class dictionary_parser {
 public:
  explicit dictionary_parser(std::string_view text) : rest_(text) {}

  npy_header parse() {
    npy_header header;
    std::set<std::string_view> missing{"descr", "fortran_order", "shape"};
    expect("{");
    list_until("}", [&] {
      const std::string_view key = string();
      if (missing.erase(key) == 0) {
        throw error(fmt::format("the header has an unknown or repeated key '{}'", excerpt(key)));
      }
      expect(":");
      value(key, header);
    });
    if (!missing.empty()) throw error(fmt::format("the header has no '{}'", *missing.begin()));
    skip_space();
    if (!rest_.empty()) damaged("its end");
    return header;
  }

 private:
  void value(std::string_view key, npy_header& header) {
    if (key == "descr") {
      if (accept("[")) refuse_dtype("records with named fields (a structured dtype)");
      apply_descr(string(), header);
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order && !accept("False")) damaged("True or False");
    } else {
      expect("(");
      list_until(")", [&] {
        if (header.lengths.rank() == max_rank) {
          throw unsupported_contents(fmt::format("its shape has more than {} axes", max_rank));
        }
        header.lengths.push_back(length());
      });
    }
  }

  /// Items between commas, with an optional one after the last.
  template <class Item>
  void list_until(std::string_view closer, const Item& item) {
    while (!accept(closer)) {
      item();
      if (!accept(",")) return expect(closer);
    }
  }

  std::string_view string() {
    skip_space();
    const std::size_t close =
        rest_.find_first_of("'\"") == 0 ? rest_.find(rest_.front(), 1) : std::string_view::npos;
    if (close == std::string_view::npos) damaged("a quoted string");
    const std::string_view text = rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    return text;
  }

  std::int64_t length() {
    skip_space();
    std::int64_t number = 0;
    const auto [end, status] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (status != std::errc() || number < 0) damaged("a length from 0 to 2^63 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 marked long integers.
    return number;
  }

  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) damaged(fmt::format("'{}'", token));
  }

  [[noreturn]] void damaged(std::string_view wanted) const {
    throw error(
        fmt::format("the header is damaged: expected {} at \"{}\"", wanted, excerpt(rest_)));
  }

  std::string_view rest_;
};

}  // namespace

npy_header parse_npy_header(std::string_view start) {
  if (!start.starts_with(magic)) throw not_npy(mistaken_identity(start));
  std::size_t position = magic.size();
  const auto take = [&](std::size_t bytes) {
    if (bytes > start.size() - position) throw error("the file ends inside its header");
    return start.substr(std::exchange(position, position + bytes), bytes);
  };
  const auto take_number = [&](std::size_t bytes) {
    std::size_t number = 0;
    for (std::size_t i = 0; i < bytes; ++i) {
      number |= std::size_t{static_cast<unsigned char>(take(1).front())} << 8 * i;
    }
    return number;
  };

  const std::size_t major = take_number(1);
  const std::size_t minor = take_number(1);
  if (major < 1 || major > 3 || minor != 0) {
    throw error(fmt::format("its format is version {}.{}, not 1.0, 2.0 or 3.0", major, minor));
  }
  const std::size_t length = take_number(major == 1 ? 2 : 4);
  if (length > npy_header_limit) {
    // Only a structured dtype of many fields makes a header so long.
    throw unsupported_contents(
        fmt::format("its header claims {} bytes; the limit is {}", length, npy_header_limit));
  }
  const std::string_view text = take(length);
  // With CR LF for its newline the header would still parse, and every element be read shifted.
  if (text.ends_with('\r')) throw error(text_mode_copy);
  // So it would with a length that has been damaged to end within the padding.
  const std::size_t padding_end = start.find_first_not_of(' ', position);
  if (text.ends_with(' ') && padding_end != std::string_view::npos && start[padding_end] == '\n') {
    throw error("the header is damaged: its padding runs on past its stated length");
  }

  npy_header header = dictionary_parser(text).parse();
  header.data_offset = position;
  return header;
}

std::string format_npy_header(dtype type, const shape& lengths) {
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                 size_of(type) == 1 ? '|' : host_order, type_code(type),
                                 fmt::join(lengths, ", "), lengths.rank() == 1 ? "," : "");
  // NumPy leaves room for the first length to grow to 21 digits, then aligns the data.
  constexpr std::size_t growth_digits = 21;
  constexpr std::size_t alignment = 64;
  constexpr std::size_t prefix_bytes = magic.size() + 4;
  if (!lengths.empty()) text.append(growth_digits - fmt::formatted_size("{}", lengths[0]), ' ');
  text.append(alignment - (prefix_bytes + text.size() + 1) % alignment, ' ');
  text += '\n';
  return std::string(magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

std::size_t data_bytes(dtype type, const shape& lengths) {
  // An empty axis does not excuse the others, whose product is a stride.
  auto bytes = static_cast<std::int64_t>(size_of(type));
  for (const std::int64_t length : lengths) {
    if (length != 0 && __builtin_mul_overflow(bytes, length, &bytes)) {
      throw error(fmt::format("shape {} is too large for any array", to_string(lengths)));
    }
  }
  return std::ranges::count(lengths, 0) == 0 ? bytes : 0;
}

}  // namespace fusile::io

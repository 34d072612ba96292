#include "lift/printing.hpp"

#include <algorithm>
#include <bit>
#include <cstdio>

#include "ops/nodes.hpp"
#include "runtime/device.hpp"

namespace fusile::lift {
namespace {

/// A record starts with the number of its call, and the position of its element.
constexpr std::size_t head_words = 2;

template <class T>
std::string printed(const std::string& conversion, T argument) {
  std::string text(std::max(std::snprintf(nullptr, 0, conversion.c_str(), argument), 0), ' ');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), argument);
  return text;
}

bool fits(char conversion, dtype type) {
  return std::string_view(is_float(type) ? "aAeEfFgG" : "cdiouxX").find(conversion) !=
         std::string_view::npos;
}

}  // namespace

bool print_log::is_printing(std::string_view symbol) {
  return symbol == "printf" || symbol == "__printf_chk" || symbol == "puts" || symbol == "putchar";
}

std::string print_log::field::format(std::uint64_t bits) const {
  if (!strings.empty()) return printed(conversion, strings.at(bits).c_str());
  if (type == f64) return printed(conversion, std::bit_cast<double>(bits));
  return size_of(type) == 8 ? printed(conversion, bits)
                            : printed(conversion, static_cast<int>(bits));
}

void print_log::add_call(std::string_view symbol, std::span<const datum> arguments, value position,
                         const device& where, emitter& out, const state& current,
                         memory& reachable) {
  std::string format = symbol == "puts" ? "%s\n" : "%c";
  if (symbol.find("printf") != std::string_view::npos) {
    if (symbol != "printf") arguments = arguments.subspan(1);
    const std::vector<std::string> formats = reachable.strings_at(arguments.front());
    if (formats.size() != 1) refuse("prints with a format that varies");
    format = formats.front();
    arguments = arguments.subspan(1);
  }

  values record{out.code().literal(std::uint64_t{calls_.size()}), cast(u64, position)};
  std::vector<field> fields(1);
  for (std::size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%' || format[at + 1] == '%') {
      fields.back().text += format[at];
      at += format[at] == '%' ? 1 : 0;
      continue;
    }
    const std::size_t last =
        std::min(format.find_first_not_of("-+ #.0123456789hljzt", at + 1), format.size());
    field& next = fields.back();
    next.conversion = format.substr(at, last + 1 - at);
    if (arguments.empty()) refuse("prints {} without an argument for it", next.conversion);
    const datum& given = std::exchange(arguments, arguments.subspan(1)).front();
    if (format[last] == 's') {
      next.strings = reachable.strings_at(given);
      record.push_back(cast(u64, given.choice.value_or(out.code().literal(0U))));
    } else {
      // Only a double can be passed for a float, though its bits may have been held as an integer.
      next.type = fits(format[last], f64) && given.type != u32 && given.type != i32
                      ? f64
                      : unsigned_type(size_of(given.type.value_or(u32)));
      if (!fits(format[last], next.type) || given.is_pointer())
        refuse("prints with {}", next.conversion);
      record.push_back(cast(u64, out.number(given, unsigned_type(size_of(next.type)))));
    }
    fields.emplace_back();
    at = last;
  }

  if (calls_.empty()) {
    const std::uint32_t none = 0;
    used_words_ = detail::upload("printf", std::as_bytes(std::span(&none, 1)), 1, u32,
                                 detail::placement(where));
    words_ = ops::to_array(
        graph::view::whole(where.state().allocate("printf", capacity_in_words, u64)), where);
  }
  calls_.push_back(std::move(fields));
  graph::builder& code = out.code();
  const std::size_t counter = out.function().table_number(used_words_);
  const value start = code.literal(std::int64_t{0});
  // The count stops soon after the capacity, and so cannot wrap.
  const datum has_room =
      computed(code.access(op::load, u32, counter, {start}) <= capacity_in_words);
  out.when(out.both(current.has_not_failed(), has_room), [&] {
    const value first = cast(i64, code.access(op::atomic_add, u32, counter,
                                              {start, code.literal(std::uint32_t(record.size()))}));
    return out.when(computed(first + record.size() <= capacity_in_words), [&] {
      for (std::size_t i = 0; i < record.size(); ++i)
        code.write(out.function().table_number(words_), first + i, record[i]);
      return datum();
    });
  });
}

bool print_log::flush() const {
  if (is_empty()) return true;
  const auto used = used_words_.item<std::uint32_t>();
  if (used > capacity_in_words) return false;
  const std::vector<std::uint64_t> words =
      words_.slice({range(0, used)}).to_vector<std::uint64_t>();
  std::vector<const std::uint64_t*> records;
  for (std::size_t at = 0; at < used; at += head_words + calls_.at(words[at]).size() - 1)
    records.push_back(&words[at]);
  std::ranges::stable_sort(records, {}, [](const std::uint64_t* record) { return record[1]; });

  for (const std::uint64_t* record : records) {
    std::string text;
    for (const std::uint64_t* argument = record + head_words;
         const field& next : calls_[record[0]]) {
      text += next.text;
      if (!next.conversion.empty()) text += next.format(*argument++);
    }
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
  return true;
}

}  // namespace fusile::lift

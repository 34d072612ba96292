#include "protocol/values.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace fusile::nu {
namespace {

[[noreturn]] void refuse_type(const item& value, std::string_view wanted) {
  pass_on_error(value);
  refuse(span_of(value), "expected {}, found {}", wanted, type_of(value));
}

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::int64_t> consume_integer(std::string_view& text) {
  std::int64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

}  // namespace

item labelled_error::to_response() const {
  const item label = item::map{{"text", what()}, {"span", at_}};
  return tagged("Error", item::map{{"msg", what()},
                                   {"labels", item::list(1, label)},
                                   {"code", "vulkan_matrix::error"},
                                   {"url", {}},
                                   {"help", {}},
                                   {"inner", item::list()}});
}

item make_value(const char* type, item content, span at) {
  item::map fields;
  fields.emplace_back(std::string_view(type) == "List" ? "vals" : "val", std::move(content));
  fields.emplace_back("span", at);
  return tagged(type, std::move(fields));
}

item make_int(std::int64_t value, span at) { return number{static_cast<double>(value), value, at}; }
item make_float(double value, span at) { return number{value, {}, at}; }
item make_list(item::list values, span at) { return make_value("List", std::move(values), at); }
item make_record(item::map fields, span at) { return make_value("Record", std::move(fields), at); }
item make_nothing(span at) { return tagged("Nothing", tagged("span", at)); }

item to_pipeline(item value) { return tagged("Value", pair_of(std::move(value), {})); }

span span_of(const item& value) {
  if (const auto* plain = value.get_if<number>()) return plain->at;
  return value.payload()["span"].as<span>();
}

std::string type_of(const item& value) {
  if (const auto* plain = value.get_if<number>()) return plain->whole ? "int" : "float";
  if (const item* custom = if_content(value, "Custom")) {
    if (const item* name = custom->find("name")) return name->text();
  }
  std::string name = value.tag();
  for (char& letter : name) letter = std::tolower(static_cast<unsigned char>(letter));
  return name;
}

const item::list* if_list(const item& value) {
  const item* list = value.find("List");
  return list != nullptr ? &(*list)["vals"].as<item::list>() : nullptr;
}

const item::map* if_record(const item& value) {
  const item* fields = if_content(value, "Record");
  return fields != nullptr ? &fields->as<item::map>() : nullptr;
}

const item* if_content(const item& value, std::string_view type) {
  const item* typed = value.find(type);
  return typed != nullptr ? &(*typed)["val"] : nullptr;
}

double to_real(const item& value) {
  if (const auto* plain = value.get_if<number>()) return plain->real;
  refuse_type(value, "a number");
}

std::int64_t to_integer(const item& value) {
  if (const auto* plain = value.get_if<number>(); plain && plain->whole) return *plain->whole;
  refuse_type(value, "an int");
}

const std::string& to_text(const item& value) {
  if (const item* text = if_content(value, "String")) return text->text();
  if (const item* pattern = if_content(value, "Glob")) return pattern->text();
  refuse_type(value, "a string");
}

const item::list& to_list(const item& value) {
  if (const item::list* values = if_list(value)) return *values;
  refuse_type(value, "a list");
}

const item* find_column(const item::map& fields, std::string_view name, bool ignores_case) {
  const auto are_same = [&](unsigned char a, unsigned char b) {
    return ignores_case ? std::tolower(a) == std::tolower(b) : a == b;
  };
  const item* found = nullptr;
  for (const auto& [own_name, field] : fields) {
    if (std::ranges::equal(own_name, name, are_same)) found = &field;
  }
  return found;
}

const item* follow_path(const item& value, std::string_view path) {
  consume(path, "$");
  const item* part = &value;
  while (part != nullptr && consume(path, ".")) {
    std::string_view member = path.substr(0, path.find_first_of(".?!"));
    path.remove_prefix(member.size());
    const std::string_view marks = path.substr(0, path.find_first_not_of("?!"));
    path.remove_prefix(marks.size());
    if (const item::list* elements = if_list(*part)) {
      const std::int64_t index = consume_integer(member).value_or(-1);
      const bool exists = member.empty() && index >= 0 && index < std::ssize(*elements);
      part = exists ? &(*elements)[index] : nullptr;
    } else {
      const item::map* fields = if_record(*part);
      const bool ignores_case = marks.find('!') != std::string_view::npos;
      part = fields != nullptr ? find_column(*fields, member, ignores_case) : nullptr;
    }
  }
  return path.empty() ? part : nullptr;
}

void pass_on_error(const item& value) {
  const item* failure = value.find("Error");
  if (failure == nullptr) return;
  const item& cause = (*failure)["error"];
  std::string message = cause["msg"].text();
  // An error raised in `each` comes wrapped in one that says only that the block failed.
  for (const item& inner : cause["inner"].as<item::list>()) message += ": " + inner["msg"].text();
  throw labelled_error(span_of(value), message);
}

std::optional<int_range> if_int_range(const item& value) {
  const item* written = if_content(value, "Range");
  if (written == nullptr) return std::nullopt;

  // The text is START..END or START..NEXT..END, where END may be absent or follow a `<`.
  std::string_view text = written->text();
  const std::optional<std::int64_t> start = consume_integer(text);
  if (!start || !consume(text, "..")) return std::nullopt;
  int_range range{*start};
  if (text.find("..") != std::string_view::npos) {
    const std::optional<std::int64_t> next = consume_integer(text);
    if (!next || !consume(text, "..")) return std::nullopt;
    if (__builtin_sub_overflow(*next, *start, &range.step) || range.step == 0) return std::nullopt;
  }
  range.includes_end = !consume(text, "<");
  range.end = consume_integer(text);
  return text.empty() ? std::optional(range) : std::nullopt;
}

}  // namespace fusile::nu

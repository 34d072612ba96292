#include "closure/block.hpp"

namespace fusile::nu {
namespace {

const item& content_of(const item& closure) {
  if (const item* content = if_content(closure, "Closure")) return *content;
  refuse(span_of(closure), "expected a closure, found {}", type_of(closure));
}

std::string to_chars(std::span<const item> bytes) {
  std::string text;
  for (const item& byte : bytes) text.push_back(static_cast<char>(byte.integer()));
  return text;
}

std::string_view first_word(std::string_view text, std::string_view skipped) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(skipped)));
  return text.substr(0, text.find_first_of(" \t\r\n,:=?|.("));
}

/// The type in `NAME: TYPE` at the start of `text`, without any part in angle brackets.
std::string type_after_name(std::string_view text) {
  const std::string_view name = first_word(text, "$ \t\r\n");
  text.remove_prefix(name.data() + name.size() - text.data());
  if (!text.starts_with(':')) return "";
  const std::string_view type = first_word(text, ": \t\r\n");
  return std::string(type.substr(0, type.find('<')));
}

/// A script may define a `math sqrt` of its own.
bool is_builtin(const call& made, const std::string& name) {
  bool answer = false;
  made.run_builtin("which", make_value("String", name, made.head()), "Empty", [&](const item& row) {
    answer = to_text(row["Record"]["val"]["type"]) == "built-in";
  });
  return answer;
}

}  // namespace

block::block(const call& made, const item& closure)
    : made_(made),
      closure_(content_of(closure)),
      ir_(made.ask(tagged("GetBlockIR", closure_["block_id"]))["IrBlock"]),
      text_(source(extent())) {}

const item* block::captured(std::int64_t variable) const {
  for (const item& capture : closure_["captures"].as<item::list>()) {
    if (capture.at(0).integer() == variable) return &capture.at(1);
  }
  return nullptr;
}

// The IR lacks the list of parameters and the types of variables, so these read the source.
std::optional<std::size_t> block::parameter_number(span use) const {
  const std::string_view used =
      first_word(text_from(use.start).substr(0, use.end - use.start), "$");
  std::string_view rest = parameters().substr(0, parameters().find('|'));
  const auto consume_word = [&](std::string_view skipped) {
    const std::string_view word = first_word(rest, skipped);
    rest.remove_prefix(word.data() + word.size() - rest.data());
    return word;
  };
  for (std::size_t number = 0;; ++number) {
    const std::string_view name = consume_word("$,? \t\r\n");
    if (name.empty()) return {};
    if (name == used) return number;
    if (rest.starts_with(':')) consume_word(": \t\r\n");
  }
}

std::string block::parameter_type() const { return type_after_name(parameters()); }

std::string block::declared_type(span keyword) const {
  const std::string_view text = text_from(keyword.start);
  const bool declares = text.starts_with("let") || text.starts_with("mut");
  return declares ? type_after_name(text_from(keyword.end)) : "";
}

std::string_view block::text_from(std::int64_t position) const {
  const std::int64_t offset = position - extent().start;
  return offset >= 0 && offset < std::ssize(text_) ? std::string_view(text_).substr(offset) : "";
}

std::string_view block::parameters() const {
  const std::size_t bar = text_.find_first_not_of("{ \t\r\n");
  const bool has_any = bar != std::string::npos && text_[bar] == '|';
  return has_any ? std::string_view(text_).substr(bar + 1) : "";
}

std::string block::name_at(const item& slice) const {
  return to_chars(ir_["data"].as<item::list>())
      .substr(slice["start"].integer(), slice["len"].integer());
}

std::string block::command_name(std::int64_t declaration) const {
  // A built-in command keeps its number for as long as Nushell runs.
  static std::mutex mutex;
  static std::map<std::int64_t, std::string> known;
  if (const std::scoped_lock lock(mutex); known.contains(declaration)) return known[declaration];

  std::vector<std::string> names{"math max", "math min", "math sum",
                                 "math avg", "into int", "into float"};
  for (const maths_function& function : maths_functions)
    names.push_back(fmt::format("math {}", function.name));
  for (const std::string& name : names) {
    if (made_.find_command(name) != declaration) continue;
    if (!is_builtin(made_, name)) break;
    const std::scoped_lock lock(mutex);
    return known[declaration] = name;
  }
  return {};
}

std::string block::source(span at) const {
  const item contents = made_.ask_value(tagged("GetSpanContents", at));
  return to_chars(contents["Binary"]["val"].as<item::list>());
}

}  // namespace fusile::nu

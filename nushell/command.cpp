#include "command.hpp"

#include <cstdlib>

#include "maths.hpp"

namespace fusile::nu {
namespace {

constexpr parameter help_flag{role::flag, "help", nullptr,
                              "Display the help message for this command", 'h'};

constexpr std::array families{&session_commands,       &creation_commands,   &conversion_commands,
                              &arrangement_commands,   &arithmetic_commands, &reduction_commands,
                              &file_commands,          &table_commands,      &series_commands,
                              &linear_algebra_commands};

std::string full_name(std::string_view name) {
  return name.empty() ? matrix_type : fmt::format("{} {}", matrix_type, name);
}

item describe_syntax(const char* syntax) {
  if (syntax == nullptr) return {};
  const std::string_view name = syntax;
  if (name == "List") return tagged("List", "Int");
  if (name == "Names") return tagged("List", "String");
  if (name == "Column") return tagged("OneOf", pair_of("Int", "String"));
  // With `Any` alone, the parser would take -1 for a flag.
  if (name == "NumberOrAny") return tagged("OneOf", pair_of("Number", "Any"));
  // With a list of types, the parser would refuse a parameter that is declared as a float.
  if (name == "Closure") return tagged("Closure", item());
  return syntax;
}

item describe(const parameter& one) {
  item::map fields{
      {"desc", one.description}, {"completion", {}}, {"var_id", {}}, {"default_value", {}}};
  const bool is_flag = one.is == role::flag;
  fields.emplace_back(is_flag ? "long" : "name", one.name);
  fields.emplace_back(is_flag ? "arg" : "shape", describe_syntax(one.syntax));
  if (is_flag) {
    fields.emplace_back("short", one.letter != 0 ? item(std::string(1, one.letter)) : item());
    fields.emplace_back("required", false);
  }
  return fields;
}

item describe(flow types) {
  using enum flow;
  const item matrix = tagged("Custom", matrix_type);
  const bool takes_matrix = types == matrix_to_matrix || types == matrix_to_any;
  const bool gives_any = types == nothing_to_any || types == matrix_to_any;
  const item output = gives_any ? "Any" : matrix;
  if (!takes_matrix)
    return item::list(1, pair_of(types == any_to_matrix ? "Any" : "Nothing", output));
  // The parser takes the mask `$m > 0` for a bool, unless it knows the type of `$m`.
  return item::list{pair_of(matrix, output), pair_of("Bool", output)};
}

/// Takes one value off the front of an example's result.
item consume_result(std::string_view& text) {
  if (text.starts_with('[')) {
    item::list values;
    while (!text.starts_with(']')) {
      text.remove_prefix(1);
      values.push_back(consume_result(text));
    }
    text.remove_prefix(1);
    return make_list(std::move(values), {});
  }
  // The text is the end of a string literal.
  char* end = nullptr;
  const double value = std::strtod(text.data(), &end);  // NOLINT(*-stringview-data-usage)
  text.remove_prefix(end - text.data());
  return make_float(value, {});
}

item describe(const example& one) {
  std::string source;
  for (const char letter : std::string_view(one.source)) {
    source += letter == '@' ? std::string(matrix_type) : std::string(1, letter);
  }
  item result;
  if (one.result != nullptr) {
    std::string_view text = one.result;
    const bool is_int = text.find_first_of("[.") == std::string_view::npos;
    result = is_int ? make_int(std::stoll(one.result), {}) : consume_result(text);
  }
  return item::map{{"example", source}, {"description", one.description}, {"result", result}};
}

item describe(const command& one) {
  std::map<role, item::list> by_role;
  by_role[role::flag].push_back(describe(help_flag));
  for (const parameter& next : one.parameters) by_role[next.is].push_back(describe(next));
  const item::list& rest = by_role[role::rest];

  item::list terms;
  for (std::string_view text = one.search_terms; !text.empty();) {
    const std::string_view term = text.substr(0, text.find(' '));
    terms.emplace_back(std::string(term));
    text.remove_prefix(std::min(term.size() + 1, text.size()));
  }
  item::list examples;
  for (const example& next : one.examples) examples.push_back(describe(next));

  const item signature = item::map{{"name", full_name(one.name)},
                                   {"description", one.description},
                                   {"extra_description", ""},
                                   {"search_terms", terms},
                                   {"required_positional", by_role[role::required]},
                                   {"optional_positional", by_role[role::optional]},
                                   {"rest_positional", rest.empty() ? item() : rest.front()},
                                   {"named", by_role[role::flag]},
                                   {"input_output_types", describe(one.types)},
                                   {"allow_variants_without_examples", true},
                                   {"is_filter", false},
                                   {"creates_scope", false},
                                   {"allows_unknown_args", false},
                                   {"complete", {}},
                                   {"category", tagged("Custom", "gpu")}};
  return item::map{{"sig", signature}, {"examples", examples}};
}

/// Each function of elements is a command too.
item describe(const maths_function& function) {
  const std::string description = fmt::format("Take the {} of each element.", function.meaning);
  const std::string terms = fmt::format("math elementwise {}", function.meaning);
  const std::string use = function.name + std::string(function.takes_base() ? " 2" : "");
  const std::string source =
      fmt::format("[{}] | @ from-nu | @ {} | @ into-nu", function.sample_input, use);
  const std::string result = fmt::format("[{}]", function.sample_result);
  const std::string purpose = fmt::format("The {} of {}", function.meaning, function.sample_input);
  return describe(command{function.name,
                          description.c_str(),
                          terms.c_str(),
                          flow::matrix_to_matrix,
                          function.parameters,
                          {{purpose.c_str(), source.c_str(), result.c_str()}}});
}

}  // namespace

item signatures() {
  item::list all;
  for (const command_family* family : families) {
    for (const command& next : *family) all.push_back(describe(next));
  }
  for (const maths_function& next : maths_functions) all.push_back(describe(next));
  return all;
}

outcome run_command(std::string_view name, const call& made) {
  const std::string_view words = name.substr(std::min(name.size(), full_name("").size() + 1));
  for (const command_family* family : families) {
    for (const command& next : *family) {
      if (words == next.name) return next.run(made);
    }
  }
  for (const maths_function& next : maths_functions) {
    if (words == next.name) return next.run(made);
  }
  refuse(made.head(), "this plugin has no command `{}`; register it again with `plugin add`", name);
}

}  // namespace fusile::nu

#include "call.hpp"

#include <algorithm>

namespace fusile::nu {
namespace {

std::optional<std::int64_t> stream_of(const item& pipeline) {
  if (!pipeline.tag().ends_with("Stream")) return std::nullopt;
  return pipeline.payload()["id"].integer();
}

bool stretches_to(const shape& from, const shape& to) {
  if (from.rank() > to.rank()) return false;
  const auto fits = [](std::int64_t own, std::int64_t wanted) { return own == 1 || own == wanted; };
  return std::equal(from.begin(), from.end(), to.end() - from.rank(), fits);
}

}  // namespace

call::call(connection& shell, const store& matrices, std::int64_t id, const item& run)
    : shell_(shell),
      matrices_(matrices),
      id_(id),
      arguments_(run["call"]),
      input_(run["input"]),
      input_stream_(stream_of(input_)) {}

call::~call() {
  if (input_stream_) shell_.drop_stream(*input_stream_);
}

const item* call::named(std::string_view name) const {
  for (const item& given : arguments_["named"].as<item::list>()) {
    if (given.at(0)["item"].text() == name) return &given.at(1);
  }
  return nullptr;
}

const item* call::flag(std::string_view name) const {
  const item* value = named(name);
  return value == nullptr || value->is_null() || value->find("Nothing") ? nullptr : value;
}

bool call::has_switch(std::string_view name) const {
  const item* value = named(name);
  if (value == nullptr) return false;
  const item* setting = if_content(*value, "Bool");
  return setting != nullptr ? setting->as<bool>() : value->is_null();
}

double call::real_flag(std::string_view name, double fallback, core::dtype type) const {
  const item* value = flag(name);
  return value != nullptr ? to_element(*value, type) : fallback;
}

std::optional<int> call::axis(const array& values) const {
  const item* value = flag("axis");
  if (value == nullptr) return std::nullopt;
  const std::int64_t chosen = to_integer(*value);
  if (chosen < 0 || std::cmp_greater_equal(chosen, values.ndim())) {
    refuse(span_of(*value), "axis {} is out of range for shape {}", chosen,
           to_list_text(values.shape()));
  }
  return static_cast<int>(chosen);
}

device call::device() const {
  const item* value = flag("device");
  return value != nullptr ? to_device(*value) : blaming(head(), default_device);
}

dtype call::dtype(core::dtype fallback) const {
  const item* value = flag("dtype");
  const std::string name = value != nullptr ? to_text(*value) : to_string(fallback);
  const span at = value != nullptr ? span_of(*value) : head();
  if (name == "f32") return f32;
  if (name != "f64") refuse(at, "unknown dtype \"{}\": use f64 or f32", name);
  return f64;
}

named_matrix call::named_input() const {
  if (const item* value = input_value()) return matrices_.named(*value);
  refuse(head(), "expected a vulkan matrix as input, found a stream");
}

const item* call::input_value() const {
  if (const item* value = input_.find("Value")) return &value->at(0);
  if (input_.tag() == "ListStream") return nullptr;
  if (!input_stream_) refuse(head(), "this command needs an input");
  refuse(input_.payload()["span"].as<span>(),
         "expected numbers, found a byte stream; parse it first, as with `from csv`");
}

void call::read_input(const std::function<void(const item&)>& take) const {
  shell_.read_stream(id_, input_stream_.value(), take);
}

item call::ask_value(item request) const {
  return ask(std::move(request))["PipelineData"]["Value"].at(0);
}

std::optional<std::int64_t> call::find_command(const std::string& name) const {
  const item found = ask(tagged("FindDecl", name));
  const item* identifier = found.find("Identifier");
  return identifier != nullptr ? std::optional(identifier->integer()) : std::nullopt;
}

void call::run_builtin(const std::string& name, const item& argument, item input,
                       const std::function<void(const item&)>& take) const {
  const std::optional<std::int64_t> found = find_command(name);
  if (!found) refuse(head(), "this needs Nushell's `{}`, which is hidden", name);
  const item arguments =
      item::map{{"head", head()}, {"positional", item::list(1, argument)}, {"named", item::list()}};
  const item reply = ask(tagged("CallDecl", item::map{{"decl_id", *found},
                                                      {"call", arguments},
                                                      {"input", std::move(input)},
                                                      {"redirect_stdout", true},
                                                      {"redirect_stderr", false}}));
  const item& output = reply["PipelineData"];
  const std::optional<std::int64_t> stream = stream_of(output);
  if (!stream) {
    for (const item& value : to_list(output["Value"].at(0))) take(value);
    return;
  }
  const auto drop = [&](connection* shell) { shell->drop_stream(*stream); };
  const std::unique_ptr<connection, decltype(drop)> dropping(&shell_, drop);
  shell_.read_stream(id_, *stream, take);
}

device to_device(const item& value) {
  return blaming(span_of(value), [&] { return device(to_text(value)); });
}

shape to_shape(std::span<const item> lengths, std::int64_t least) {
  shape result;
  std::int64_t elements = 1;
  for (const item& value : lengths) {
    const std::int64_t length = to_integer(value);
    const span at = span_of(value);
    if (length < least) {
      refuse(at, "a length must be {}, not {}", least > 0 ? "positive" : "0 or more", length);
    }
    if (result.rank() == max_rank) refuse(at, "a matrix has at most {} axes", max_rank);
    if (__builtin_mul_overflow(elements, length, &elements)) {
      refuse(at, "this shape is too large: its number of elements overflows");
    }
    result.push_back(length);
  }
  return result;
}

std::int64_t checked_index(std::int64_t index, std::int64_t length, span at) {
  if (index < 0 || index >= length) {
    refuse(at, "index {} is out of range for an axis of length {}", index, length);
  }
  return index;
}

array matrix_beside(const store& matrices, const item& value, const array& other) {
  array found = matrices.matrix(value);
  if (found.device() != other.device()) {
    refuse(span_of(value), "the devices differ, {} and {}: use `vulkan matrix to-device`",
           other.device().id(), found.device().id());
  }
  if (found.dtype() != other.dtype()) {
    refuse(span_of(value), "the dtypes differ, {} and {}: use `vulkan matrix to-device --dtype`",
           to_string(other.dtype()), to_string(found.dtype()));
  }
  return found;
}

operand operand_beside(const store& matrices, const item& value, const array& other,
                       int_rounding rounding, bool may_stretch) {
  if (const auto* plain = value.get_if<number>()) {
    check_operand(*plain, other.dtype(), rounding, plain->at);
    return plain->real;
  }
  if (!is_matrix(value)) {
    refuse(span_of(value), "expected a number or a vulkan matrix, found {}", type_of(value));
  }
  const array found = matrix_beside(matrices, value, other);
  const shape own = found.shape();
  const shape wanted = other.shape();
  if (own == wanted || (may_stretch && stretches_to(own, wanted))) return found;
  if (may_stretch) {
    refuse(span_of(value), "shape {} does not broadcast to {}", to_list_text(own),
           to_list_text(wanted));
  }
  refuse(span_of(value), "the shapes differ, {} and {}{}", to_list_text(wanted), to_list_text(own),
         stretches_to(own, wanted) ? ": add, subtract and divide take --broadcast" : "");
}

std::string to_list_text(const shape& lengths) {
  std::string text;
  for (const std::int64_t length : lengths) {
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  }
  return "[" + text + "]";
}

}  // namespace fusile::nu

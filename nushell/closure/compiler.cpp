#include "closure/compiler.hpp"

#include <set>

#include <fusile/creation.hpp>
#include <fusile/elementwise.hpp>
#include <fusile/views.hpp>

#include "closure/block.hpp"
#include "closure/collections.hpp"
#include "columns.hpp"

namespace fusile::nu {
namespace {

/// A captured list or record, or a cell path into one, such as that of `$math.PI`.
struct lookup {
  const item* part;
};

/// The parameter of a closure on rows.
struct table_row {};

using content = std::variant<numeric, condition, lookup, number_list, number_range, table_row>;

/// What a register or a variable holds. Null stands for all that a kernel has no use for: nothing,
/// or a value whose type depends on the branch taken.
using value = std::shared_ptr<const content>;

value make(content held) { return std::make_shared<const content>(std::move(held)); }

template <class T>
const T* get_if(const value& held) {
  return std::get_if<T>(held.get());
}

value select(const condition& choice, const value& a, const value& b) {
  if (a == b) return a;
  if (!a || !b || a->index() != b->index()) return nullptr;
  if (get_if<numeric>(a)) return make(select(choice, *get_if<numeric>(a), *get_if<numeric>(b)));
  return get_if<condition>(a) ? make(select(choice, *get_if<condition>(a), *get_if<condition>(b)))
                              : nullptr;
}

using slots = std::map<std::int64_t, value>;

/// The machine, as the elements that came by one route see it.
struct route {
  condition taken;
  slots registers;
  slots variables;
};

void merge(slots& into, const condition& choice, const slots& arriving) {
  for (auto& [name, held] : into) {
    const auto other = arriving.find(name);
    held = other != arriving.end() ? select(choice, other->second, held) : nullptr;
  }
}

struct argument {
  std::string flag;
  value given;
};

/// Runs the instructions once for all elements. The earliest route goes first, so one that jumps
/// forwards waits at its target, where it is merged with the others that get there. Only a failed
/// guard of a `match` jumps back, to the next pattern.
class compiler {
 public:
  compiler(const call& made, const item& closure, const closure_input& input)
      : block_(made, closure), elements_(input.elements), table_(input.table) {
    parameters_.push_back(table_ ? make(table_row{}) : make(numeric{elements_}));
    if (input.second) parameters_.push_back(make(numeric{*input.second}));
    const item::list& instructions = block_.instructions();
    waiting_[0] = {true, {{0, parameters_.front()}}, {}};
    require_type(parameters_.front(), block_.parameter_type(), true, block_.extent());
    while (!waiting_.empty() && waiting_.begin()->first < instructions.size()) {
      auto arrived = waiting_.extract(waiting_.begin());
      position_ = arrived.key();
      here_ = std::move(arrived.mapped());
      if (waiting_.empty()) here_.taken = true;
      execute(instructions[position_]);
      go_to(position_ + 1, std::exchange(here_, {}));
    }
  }

  template <class T>
  const T& result(const char* type) {
    const value& returned = waiting_[block_.instructions().size()].registers[0];
    if (const T* typed = get_if<T>(returned)) return *typed;
    refuse(block_.extent(), "this closure must give a {} for every element", type);
  }

  /// Throws the error of the first element that has one. Waits, unless none can have.
  void raise_first_failure() const {
    condition any;
    for (const auto& [possible, place] : failures_) any = any || possible.where;
    if (any.never()) return;
    const std::optional<shape> position = first_position(any.mask(elements_));
    if (!position) return;
    for (const auto& [possible, place] : failures_) {
      if (!element_at(possible.where.mask(elements_), *position).as<bool>()) continue;
      if (table_) refuse(place, "{}, for row {}", possible.cause, (*position)[0]);
      refuse(place, "{}, for the element {} at index {}", possible.cause,
             to_string(element_at(elements_, *position)), to_list_text(*position));
    }
  }

  /// Makes it a failure that `result` is an int which the matrix cannot hold.
  void require_exact(const numeric& result) {
    if (!result.may_be_rounded || result.is_whole.never()) return;
    const condition is_rounded = result.real.astype(i64) != result.whole;
    const std::string cause =
        fmt::format("The result is an int that {} cannot hold exactly (`* 1.0` rounds it)",
                    to_string(elements_.dtype()));
    failures_.push_back({{result.is_whole && is_rounded, cause}, block_.extent()});
  }

 private:
  span at() const { return block_.span_at(position_); }

  [[noreturn]] void refuse_here(std::string_view why) const {
    refuse(at(), "cannot compile `{}` for a kernel: {}", block_.source(at()), why);
  }

  [[noreturn]] void refuse_unknown() const {
    refuse_here(
        "a closure may use numbers, arithmetic, comparisons, `if`, `match`, `let`, `into int`, "
        "Nushell's element-wise `math` commands, and `math max`, `min`, `sum` and `avg` of a list");
  }

  template <class T>
  const T& typed(const value& held) const {
    if (const T* content = get_if<T>(held)) return *content;
    refuse_here(std::is_same_v<T, numeric> ? "it needs a number" : "it needs a bool");
  }

  void execute(const item& instruction) {
    static const std::set<std::string_view> without_effect{
        "Collect", "TryCollect", "Span", "DrainIfEnd", "DropVariable", "CheckMatchGuard"};
    const std::string& name = instruction.tag();
    if (without_effect.contains(name)) return;
    const auto field = [&](std::string_view key) -> const item& { return instruction[name][key]; };
    const auto reg = [&](std::string_view key) -> value& {
      return here_.registers[field(key).integer()];
    };

    if (name == "LoadLiteral") {
      reg("dst") = literal(field("lit"));
    } else if (name == "LoadValue") {
      reg("dst") = constant(field("val"));
    } else if (name == "LoadVariable") {
      reg("dst") = variable(field("var_id").integer());
    } else if (name == "StoreVariable") {
      store(field("var_id").integer(), reg("src"));
    } else if (name == "Move" || name == "Clone") {
      reg("dst") = reg("src");
    } else if (name == "Drop" || name == "Drain") {
      reg("src") = nullptr;
    } else if (name == "BinaryOp") {
      reg("lhs_dst") = operate(field("op"), reg("lhs_dst"), reg("rhs"));
    } else if (name == "ListPush") {
      number_list longer = list_in(reg("src_dst"));
      longer.push_back(typed<numeric>(reg("item")));
      reg("src_dst") = make(std::move(longer));
    } else if (name == "FollowCellPath") {
      reg("src_dst") = follow(reg("src_dst"), reg("path"));
    } else if (name == "Not") {
      reg("src_dst") = make(!typed<condition>(reg("src_dst")));
    } else if (name == "PushPositional") {
      arguments_.push_back({"", reg("src")});
    } else if (name == "PushNamed") {
      arguments_.push_back({block_.name_at(field("name")), reg("src")});
    } else if (name == "PushFlag") {
      arguments_.push_back({block_.name_at(field("name")), make(condition(true))});
    } else if (name == "Call") {
      reg("src_dst") = call_function(field("decl_id").integer(), reg("src_dst"));
    } else if (name == "Jump") {
      branch(true, field("index").integer());
    } else if (name == "BranchIf") {
      branch(typed<condition>(reg("cond")), field("index").integer());
    } else if (name == "Match") {
      branch(matches(field("pattern"), reg("src")), field("index").integer());
    } else if (name == "Return" || name == "ReturnEarly") {
      here_ = {here_.taken, {{0, reg("src")}}, {}};
      branch(true, block_.instructions().size());
    } else if (!name.starts_with("Redirect") || field("mode").find("File") != nullptr) {
      refuse_unknown();
    }
  }

  value literal(const item& written) {
    const std::string& type = written.tag();
    if (type == "Empty" || type == "Nothing") return nullptr;
    if (type == "Int") return constant(make_int(written.payload().integer(), at()));
    if (type == "Float") return constant(make_float(written.payload().as<double>(), at()));
    if (type == "Bool") return make(condition(written.payload().as<bool>()));
    if (type == "CellPath") return make(lookup{&written.payload()});
    if (type == "List") return make(number_list());
    if (type != "Range") refuse_unknown();
    const auto bound = [&](const char* key) -> std::optional<double> {
      const value& held = here_.registers[written.payload()[key].integer()];
      if (!held) return {};
      if (!typed<numeric>(held).known)
        refuse_here("the bounds of a range must be written out or captured");
      return typed<numeric>(held).known->real;
    };
    return make(number_range(bound("start").value_or(0), bound("step"), bound("end"),
                             written.payload()["inclusion"].tag() == "Inclusive"));
  }

  /// One that was written out or captured.
  number_list list_in(const value& held) const {
    if (const auto* written = get_if<number_list>(held)) return *written;
    const item::list* captured =
        get_if<lookup>(held) ? if_list(*get_if<lookup>(held)->part) : nullptr;
    if (captured == nullptr) refuse_here("it needs a list of numbers");
    number_list numbers;
    for (const item& member : *captured) numbers.push_back(typed<numeric>(constant(member)));
    return numbers;
  }

  condition contains(const value& collection, const numeric& x) const {
    const auto* range = get_if<number_range>(collection);
    return range != nullptr ? is_in(x, *range) : is_in(x, list_in(collection));
  }

  /// `path` is a cell path of one member, such as `$.price`, `$."unit price"` or `$.0`.
  value cell_of_row(std::string_view path) const {
    path.remove_prefix(std::min<std::size_t>(path.size(), 2));
    const bool is_position = !path.empty() && path.size() < 10 &&
                             path.find_first_not_of("0123456789") == std::string_view::npos;
    if (path.size() > 1 && path.starts_with('"') && path.ends_with('"'))
      path = path.substr(1, path.size() - 2);
    const std::string name(path);
    return make(numeric{column_at(
        table_->values, column_number(*table_, is_position ? make_int(std::stoi(name), at())
                                                           : make_value("String", name, at())))});
  }

  value constant(const item& given) const {
    if (const auto* plain = given.get_if<number>()) {
      check_operand(*plain, elements_.dtype(), int_rounding::allowed, at());
      return make(repeated(*plain, elements_));
    }
    if (const item* truth = if_content(given, "Bool")) return make(condition(truth->as<bool>()));
    if (const item* range = if_content(given, "Range"))
      return make(number_range::parse(range->text()));
    if (if_list(given) != nullptr || if_record(given) != nullptr) return make(lookup{&given});
    refuse_here(fmt::format("its type is {}, not a number or a bool", type_of(given)));
  }

  value follow(const value& whole, const value& path) const {
    const auto* data = get_if<lookup>(whole);
    const auto* members = get_if<lookup>(path);
    if (get_if<table_row>(whole) && members) return cell_of_row(members->part->text());
    if (get_if<numeric>(whole))
      refuse_here("it is one number; `where`, `insert` and `map --rows` give their closure a row");
    const item* found = data && members ? follow_path(*data->part, members->part->text()) : nullptr;
    if (found == nullptr) refuse_here("it names no part of a captured list or record");
    return constant(*found);
  }

  value variable(std::int64_t id) {
    if (here_.variables.contains(id)) return here_.variables[id];
    if (const item* captured = block_.captured(id)) return constant(*captured);
    if (!parameter_numbers_.contains(id)) {
      const std::optional<std::size_t> number = block_.parameter_number(at());
      if (!number || *number >= parameters_.size())
        refuse_here("it is neither a parameter that has a matrix nor a captured number");
      parameter_numbers_[id] = *number;
    }
    return parameters_[parameter_numbers_[id]];
  }

  /// A variable keeps the type that was declared or, failing that, the type of its first literal.
  void store(std::int64_t id, const value& stored) {
    if (!types_.contains(id)) {
      std::string& type = types_[id] = block_.declared_type(at());
      const item* load =
          position_ > 0 ? block_.instructions()[position_ - 1].find("LoadLiteral") : nullptr;
      if (type.empty() && load != nullptr && get_if<numeric>(stored) &&
          get_if<numeric>(stored)->known) {
        type = get_if<numeric>(stored)->known->whole ? "int" : "float";
      }
    }
    require_type(stored, types_[id], here_.taken, at());
    here_.variables[id] = stored;
  }

  void require_type(const value& held, const std::string& type, const condition& taken,
                    span place) {
    if (type.empty() || type == "any" || type == "oneof" ||
        (!get_if<numeric>(held) && !get_if<condition>(held)))
      return;
    condition matches = type == "bool";
    if (const auto* amount = get_if<numeric>(held)) {
      matches = type == "number" || (type == "int" && amount->is_whole) ||
                (type == "float" && !amount->is_whole);
    }
    const condition fails = taken && !matches;
    if (!fails.never()) failures_.push_back({{fails, "Can't convert to " + type}, place});
  }

  value operate(const item& symbol, const value& left, const value& right) {
    const std::string& name = symbol.payload().tag();
    if (get_if<condition>(left)) return make(combine(name, left, right));

    const auto& a = typed<numeric>(left);
    if (name == "In" || name == "NotIn")
      return make(name == "In" ? contains(right, a) : !contains(right, a));
    const auto& b = typed<numeric>(right);
    // Beside a float, Nushell too would round an int, but only to f64.
    if (elements_.dtype() == f32 && !(a.is_whole && b.is_whole).always()) {
      for (const std::optional<number>& known : {a.known, b.known}) {
        if (known) check_operand(*known, f32, rounding_for(name), at());
      }
    }
    if (const std::optional<condition> truth = compare(name, a, b)) return make(*truth);
    if (const std::optional<checked> result = calculate(name, a, b)) return accept(*result);
    refuse_unknown();
  }

  condition combine(std::string_view name, const value& left, const value& right) const {
    const auto& a = typed<condition>(left);
    const auto& b = typed<condition>(right);
    if (name == "And") return a && b;
    if (name == "Or") return a || b;
    if (name == "Xor" || name == "NotEqual") return select(a, !b, b);
    if (name == "Equal") return select(a, b, !b);
    refuse_here("it needs a number");
  }

  /// `and` and `or` compile to a match against a bool too, which skips their right side.
  condition matches(const item& pattern, const value& subject) {
    const std::string& kind = pattern.tag();
    if (kind == "Variable") here_.variables[pattern.payload().integer()] = subject;
    if (kind == "Variable" || kind == "IgnoreValue") return true;
    if (kind == "Or") {
      condition any;
      for (const item& choice : pattern.payload().as<item::list>())
        any = any || matches(choice["pattern"], subject);
      return any;
    }
    if (kind != "Value") refuse_unknown();
    const value wanted = constant(pattern.payload());
    if (get_if<condition>(wanted)) return combine("Equal", wanted, subject);
    if (get_if<number_range>(wanted)) return contains(wanted, typed<numeric>(subject));
    return typed<condition>(operate(tagged("Comparison", "Equal"), subject, wanted));
  }

  value call_function(std::int64_t declaration, const value& input) {
    const std::string name = block_.command_name(declaration);
    if (name.empty()) refuse_unknown();
    for (const maths_function& function : maths_functions) {
      if (name == fmt::format("math {}", function.name)) return call_maths(function, input);
    }
    if (!arguments_.empty()) refuse_here("it takes no flags or arguments here");
    if (name.starts_with("into")) {
      const auto* truth = get_if<condition>(input);
      return make(convert(name, truth != nullptr ? select(*truth, repeated({1, 1}, elements_),
                                                          repeated({0, 0}, elements_))
                                                 : typed<numeric>(input)));
    }
    const number_list list = list_in(input);
    if (list.empty()) refuse_here("its list is empty");
    return accept(reduce_list(name, list));
  }

  value call_maths(const maths_function& function, const value& input) {
    maths_options options;
    for (const auto& [flag, given] : std::exchange(arguments_, {})) {
      const auto* truth = get_if<condition>(given);
      const auto* amount = get_if<numeric>(given);
      if (flag == "degrees" && truth && (truth->always() || truth->never())) {
        options.in_degrees = truth->always();
      } else if (flag == "precision" && amount && amount->known && amount->known->whole) {
        options.precision = checked_precision(*amount->known->whole, elements_.dtype(), at());
      } else if (flag.empty() && options.base == 0 && function.takes_base() && amount &&
                 amount->known) {
        options.base = checked_base(amount->known->real, at());
      } else {
        refuse_here("it takes only a base, --precision or --degrees, written out or captured");
      }
    }
    return accept(evaluate(function, typed<numeric>(input), options));
  }

  value accept(const checked& result) {
    for (const auto& [where, cause] : result.failures) {
      const condition reached = here_.taken && where;
      if (!reached.never()) failures_.push_back({{reached, cause}, at()});
    }
    return make(result.value);
  }

  /// Sends the elements for which `choice` holds to `target`.
  void branch(const condition& choice, std::size_t target) {
    const bool tries_next_pattern =
        position_ >= 2 && block_.instructions()[position_ - 2].find("CheckMatchGuard") != nullptr;
    if (target <= position_ && !tries_next_pattern) refuse_here("it is a loop");
    go_to(target, {here_.taken && choice, here_.registers, here_.variables});
    here_.taken = here_.taken && !choice;
  }

  void go_to(std::size_t target, route arriving) {
    if (arriving.taken.never()) return;
    const auto there = waiting_.find(target);
    if (there == waiting_.end()) {
      waiting_.emplace(target, std::move(arriving));
      return;
    }
    route& merged = there->second;
    merge(merged.registers, arriving.taken, arriving.registers);
    merge(merged.variables, arriving.taken, arriving.variables);
    merged.taken = merged.taken || arriving.taken;
  }

  block block_;
  array elements_;
  std::optional<named_matrix> table_;
  std::vector<value> parameters_;
  std::map<std::int64_t, std::size_t> parameter_numbers_;
  std::map<std::int64_t, std::string> types_;

  std::size_t position_ = 0;
  route here_;
  std::map<std::size_t, route> waiting_;
  std::vector<argument> arguments_;

  /// In the order of the instructions, with their spans.
  std::vector<std::pair<failure, span>> failures_;
};

}  // namespace

closure_input rows_of(const named_matrix& table, span at) {
  require_table(table.values, at);
  return {zeros(table.values.shape()[0], table.values.dtype(), table.values.device()), {}, table};
}

array map_closure(const call& made, const item& closure, const closure_input& input) {
  compiler compiled(made, closure, input);
  const auto& result = compiled.result<numeric>("number");
  compiled.require_exact(result);
  compiled.raise_first_failure();
  return ascontiguousarray(result.real);
}

array test_closure(const call& made, const item& closure, const closure_input& input) {
  compiler compiled(made, closure, input);
  const auto& is_kept = compiled.result<condition>("bool");
  compiled.raise_first_failure();
  return is_kept.mask(input.elements);
}

}  // namespace fusile::nu

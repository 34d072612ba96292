#include "closure/compiler.hpp"

#include <set>

#include <fusile/elementwise.hpp>
#include <fusile/indexing.hpp>
#include <fusile/views.hpp>

#include "closure/block.hpp"
#include "closure/elements.hpp"

namespace fusile::nu {
namespace {

/// A captured list or record, or a cell path into one, such as that of `$math.PI`.
struct lookup {
  const item* part;
};

/// What a register or a variable holds. Null stands for all that a kernel has no use for: nothing,
/// or a value whose type depends on the branch taken.
using value = std::shared_ptr<const std::variant<numeric, condition, lookup>>;

value make(std::variant<numeric, condition, lookup> content) {
  return std::make_shared<value::element_type>(std::move(content));
}

template <class T>
const T* get_if(const value& held) {
  return std::get_if<T>(held.get());
}

value select(const condition& choice, const value& a, const value& b) {
  if (a == b) return a;
  if (!a || !b || a->index() != b->index() || get_if<lookup>(a)) return nullptr;
  if (get_if<numeric>(a)) return make(select(choice, *get_if<numeric>(a), *get_if<numeric>(b)));
  return make(select(choice, *get_if<condition>(a), *get_if<condition>(b)));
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

/// Runs the instructions once for all elements. Jumps go only forwards, so a route that jumps waits
/// at its target, where it is merged with the others that get there.
class compiler {
 public:
  compiler(const call& made, const item& closure, const array& elements)
      : block_(made, closure), elements_(elements), element_(make(numeric{elements})) {
    const item::list& instructions = block_.instructions();
    waiting_[0] = {true, {{0, element_}}, {}};
    require_type(element_, block_.parameter_type(), true, block_.extent());
    for (position_ = 0; position_ < instructions.size(); ++position_) {
      auto arrived = waiting_.extract(position_);
      if (!arrived) continue;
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
        "a closure may use numbers, arithmetic, comparisons, `if`, `let` and Nushell's "
        "element-wise `math` commands");
  }

  template <class T>
  const T& typed(const value& held) const {
    if (const T* content = get_if<T>(held)) return *content;
    refuse_here(std::is_same_v<T, numeric> ? "it needs a number" : "it needs a bool");
  }

  void execute(const item& instruction) {
    static const std::set<std::string_view> without_effect{"Collect", "TryCollect", "Span",
                                                           "DrainIfEnd", "DropVariable"};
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

  value literal(const item& written) const {
    const std::string& type = written.tag();
    if (type == "Empty" || type == "Nothing") return nullptr;
    if (type == "Int") return constant(make_int(written.payload().integer(), at()));
    if (type == "Float") return constant(make_float(written.payload().as<double>(), at()));
    if (type == "Bool") return make(condition(written.payload().as<bool>()));
    if (type == "CellPath") return make(lookup{&written.payload()});
    refuse_unknown();
  }

  value constant(const item& given) const {
    if (const auto* plain = given.get_if<number>()) {
      check_operand(*plain, elements_.dtype(), int_rounding::allowed, at());
      return make(repeated(*plain, elements_));
    }
    if (const item* truth = if_content(given, "Bool")) return make(condition(truth->as<bool>()));
    if (if_list(given) != nullptr || if_record(given) != nullptr) return make(lookup{&given});
    refuse_here(fmt::format("its type is {}, not a number or a bool", type_of(given)));
  }

  value follow(const value& whole, const value& path) const {
    const auto* data = get_if<lookup>(whole);
    const auto* members = get_if<lookup>(path);
    const item* found = data && members ? follow_path(*data->part, members->part->text()) : nullptr;
    if (found == nullptr) refuse_here("it names no part of a captured list or record");
    return constant(*found);
  }

  value variable(std::int64_t id) {
    if (here_.variables.contains(id)) return here_.variables[id];
    if (const item* captured = block_.captured(id)) return constant(*captured);
    if (parameter_ != id && !block_.is_first_parameter(at())) {
      refuse_here("it is neither the first parameter nor a captured number");
    }
    parameter_ = id;
    return element_;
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
    if (type.empty() || type == "any" || type == "oneof" || !held || get_if<lookup>(held)) return;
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

  /// `and` and `or` compile to a match against a bool, which skips their right side.
  condition matches(const item& pattern, const value& subject) const {
    const item* wanted = pattern.find("Value");
    const item* truth = wanted != nullptr ? if_content(*wanted, "Bool") : nullptr;
    if (truth == nullptr) refuse_unknown();
    return truth->as<bool>() ? typed<condition>(subject) : !typed<condition>(subject);
  }

  value call_function(std::int64_t declaration, const value& input) {
    const maths_function* function = block_.find_function(declaration);
    if (function == nullptr) refuse_unknown();

    maths_options options;
    for (const auto& [flag, given] : std::exchange(arguments_, {})) {
      const auto* truth = get_if<condition>(given);
      const auto* amount = get_if<numeric>(given);
      if (flag == "degrees" && truth && (truth->always() || truth->never())) {
        options.in_degrees = truth->always();
      } else if (flag == "precision" && amount && amount->known && amount->known->whole) {
        options.precision = checked_precision(*amount->known->whole, elements_.dtype(), at());
      } else if (flag.empty() && options.base == 0 && function->takes_base() && amount &&
                 amount->known) {
        options.base = checked_base(amount->known->real, at());
      } else {
        refuse_here("it takes only a base, --precision or --degrees, written out or captured");
      }
    }
    return accept(evaluate(*function, typed<numeric>(input), options));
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
    if (target <= position_) refuse_here("it is a loop");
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
  value element_;
  std::optional<std::int64_t> parameter_;
  std::map<std::int64_t, std::string> types_;

  std::size_t position_ = 0;
  route here_;
  std::map<std::size_t, route> waiting_;
  std::vector<argument> arguments_;

  /// In the order of the instructions, with their spans.
  std::vector<std::pair<failure, span>> failures_;
};

}  // namespace

array map_closure(const call& made, const item& closure, const array& elements) {
  compiler compiled(made, closure, elements);
  const auto& result = compiled.result<numeric>("number");
  compiled.require_exact(result);
  compiled.raise_first_failure();
  return ascontiguousarray(result.real);
}

array filter_closure(const call& made, const item& closure, const array& elements) {
  compiler compiled(made, closure, elements);
  const auto& is_kept = compiled.result<condition>("bool");
  compiled.raise_first_failure();
  return filter(elements, is_kept.mask(elements));
}

}  // namespace fusile::nu

#include "lift/lifter.hpp"

#include <algorithm>

#include "lift/interpreter.hpp"

// A kernel has no jumps. Each block runs in turn, under the condition that control reaches it, and
// a phi chooses by the conditions of its edges.
namespace fusile::lift {
namespace {

/// A cheaper block is computed whether it is reached or not.
constexpr int cost_worth_skipping = 12;

/// Something that a loop carries from turn to turn.
struct slot {
  enum class kind : std::uint8_t { phi, exported, cell };

  kind is;
  std::size_t number;

  friend auto operator<=>(const slot&, const slot&) = default;
};

/// What a kernel's code depends on, but shows only once code further on has been lifted. Each
/// attempt adds to it, and the first that adds nothing is right.
struct findings {
  object_table objects;
  std::set<detail::vector_storage*> written = {};
  /// By loop.
  std::map<std::size_t, std::map<slot, form>> carried = {};
};

class attempt {
 public:
  attempt(const program& code, const structure& flow, const detail::lift_request& request,
          findings& known)
      : code_(code),
        flow_(flow),
        request_(request),
        known_(known),
        written_before_(known.written.size()),
        run_(code, request, known.objects, known.written, flow.edge_id(code.blocks.size(), 0)) {}

  std::optional<lifted_code> lift() {
    const values arguments = out_.code().arguments(request_.arguments);
    const auto prints = [](const instruction& line) { return print_log::is_printing(line.text); };
    if (std::ranges::any_of(code_.values, prints)) out_.code().argument(i64);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      run_.reachable.store(word_of(known_.objects.arguments(), i), size_of(arguments[i].type()),
                           computed(as_stored(arguments[i])));
    }
    try {
      lift_region(flow_.regions.front());
    } catch (const refusal&) {
      if (is_right()) throw;
    }
    if (run_.reachable.has_split_cells()) known_.carried.clear();
    return is_right() ? std::optional(finish(arguments)) : std::nullopt;
  }

 private:
  bool is_right() const {
    return !has_widened_ && !run_.reachable.has_split_cells() &&
           known_.written.size() == written_before_;
  }

  static datum word_of(std::size_t object, std::size_t number) {
    return pointer_to({object, 8 * static_cast<std::int64_t>(number)});
  }

  datum result_word(std::size_t number, dtype type) {
    const value_type word{value_type::kind::integer, static_cast<std::uint8_t>(8 * size_of(type))};
    return run_.reachable.load(word_of(known_.objects.results(), number), word);
  }

  lifted_code finish(const values& arguments) {
    lifted_code made{.written = known_.written};
    values results;
    for (const dtype type : request_.results)
      results.push_back(out_.number(result_word(results.size(), type), type));
    if (code_.assigns_to_argument && !request_.is_visit)
      refuse("assigns to its argument, which only for_each stores");
    for (std::size_t i = 0; request_.is_visit && i < arguments.size(); ++i) {
      const dtype type = arguments[i].type();
      const datum after = result_word(i, type);
      const bool is_same = !code_.assigns_to_argument || after.is_undefined() ||
                           out_.number(after, type).position == arguments[i].position;
      made.unchanged_leaves |= std::uint64_t{is_same} << i;
      results.push_back(out_.number(is_same ? datum() : after, type));
    }
    results.push_back(out_.number(state_.fault(), u64));
    made.function = out_.function().finish(results);
    made.sites = state_.sites();
    made.printed = std::move(run_.printed);
    return made;
  }

  static bool is_taken_from(const structure::edge& way, block_id to, bool goes_back) {
    return (way.from >= to) == goes_back;
  }

  /// An edge out of a block that was never lifted is not taken.
  datum condition_of(const structure::edge& way) {
    return run_[way.taken].is_undefined() ? literal(false) : run_[way.taken];
  }

  datum is_entered(block_id to, bool goes_back) {
    datum any = literal(false);
    for (const structure::edge& way : flow_.incoming[to]) {
      if (is_taken_from(way, to, goes_back)) any = out_.either(any, condition_of(way));
    }
    return any;
  }

  datum phi_value(value_id phi, block_id to, bool goes_back) {
    const auto& operands = code_.values[phi].operands;
    datum chosen;
    for (const structure::edge& way : flow_.incoming[to]) {
      if (!is_taken_from(way, to, goes_back) || condition_of(way).is(false)) continue;
      std::size_t at = 0;
      while (operands[at + 1] != way.from) at += 2;
      chosen = out_.choose(condition_of(way), run_[operands[at]], chosen);
    }
    return chosen;
  }

  void lift_region(const region& level) {
    std::map<block_id, datum> reached;
    for (const region::member& next : level.members) {
      const bool is_first = &next == &level.members.front();
      datum condition = is_first ? literal(true) : is_entered(next.first, /*goes_back=*/false);
      if (next.runs_with && !condition.is(false)) condition = reached.at(*next.runs_with);
      reached[next.first] = condition;
      if (condition.is(false)) continue;
      if (next.loop) {
        lift_loop(*next.loop, condition);
        continue;
      }
      for (const value_id phi : code_.blocks[next.first].phis) {
        if (!is_first) run_.set(phi, phi_value(phi, next.first, /*goes_back=*/false));
      }
      lift_block(next.first, condition);
    }
  }

  bool must_be_guarded(block_id number) const {
    return flow_.costs[number] >= cost_worth_skipping ||
           std::ranges::any_of(code_.blocks[number].body, [&](value_id line) {
             const opcode code = code_.values[line].code;
             return code == opcode::store || code == opcode::atomic_update ||
                    code == opcode::compare_exchange;
           });
  }

  void lift_block(block_id number, const datum& condition) {
    const block& own = code_.blocks[number];
    if (own.failure) return state_.fail_if(condition, *own.failure);
    const auto run_body = [&] {
      for (const value_id line : own.body) run_.run(line);
    };
    if (!condition.is(true) && must_be_guarded(number)) {
      guard(condition, flow_.exports[number], run_body);
    } else {
      for (const auto& [cell, before] : state_.watch(run_body))
        state_.set(cell, out_.choose(condition, state_[cell], before));
    }
    if (own.successors.size() == 1) run_.set(flow_.edge_id(number, 0), condition);
    if (own.successors.size() != 2) return;
    const datum test = run_[own.condition].is_undefined() ? literal(false) : run_[own.condition];
    run_.set(flow_.edge_id(number, 0), out_.both(condition, test));
    run_.set(flow_.edge_id(number, 1), out_.both(condition, out_.negation(test)));
  }

  /// Runs `body` in a branch, and brings out the cells that it sets and these values.
  void guard(const datum& condition, std::span<const value_id> exports,
             const std::function<void()>& body) {
    out_.code().begin_if(out_.number(condition, boolean));
    const state::changes changed = state_.watch(body);
    std::vector<value_id> made_inside;
    std::ranges::copy_if(exports, std::back_inserter(made_inside),
                         [&](value_id id) { return run_[id].computed || run_[id].choice; });

    std::vector<form> forms;
    values if_true;
    values if_false;
    for (const auto& [cell, before] : changed) {
      out_.widen(forms.emplace_back(state_[cell]), before, /*merges=*/false);
      out_.widen(forms.back(), state_[cell], /*merges=*/false);
      out_.flatten(state_[cell], forms.back(), if_true);
    }
    for (const value_id id : made_inside) out_.flatten(run_[id], run_[id], if_true);
    out_.code().begin_else();
    for (auto next = forms.begin(); const auto& [cell, before] : changed)
      out_.flatten(before, *next++, if_false);
    for (const value_id id : made_inside) out_.flatten({}, run_[id], if_false);

    const values merged = out_.code().end_if(if_true, if_false);
    std::span<const value> rest = merged;
    for (auto next = forms.begin(); const auto& [cell, before] : changed)
      state_.set(cell, emitter::unflatten(*next++, rest));
    for (const value_id id : made_inside) run_.set(id, emitter::unflatten(run_[id], rest));
  }

  /// The loop's header starts each turn, and the turn decides whether there is another.
  void lift_loop(std::size_t number, const datum& condition) {
    const region& body = flow_.regions[number];
    const block_id header = body.members.front().first;
    std::map<slot, form>& carried = known_.carried[number];
    for (const value_id phi : code_.blocks[header].phis) carried[{slot::kind::phi, phi}];
    for (const value_id id : body.exports) {
      const value_type type =
          id < flow_.first_edge ? code_.values[id].type : value_type{value_type::kind::integer, 1};
      carried.try_emplace({slot::kind::exported, id},
                          type.is == value_type::kind::pointer ? form() : form{type.container()});
    }
    const auto contents = [&](slot place, bool is_next) {
      if (place.is == slot::kind::phi) return phi_value(place.number, header, is_next);
      return place.is == slot::kind::cell ? state_[place.number]
             : is_next                    ? run_[place.number]
                                          : datum();
    };

    values initial{out_.number(out_.both(condition, state_.has_not_failed()), boolean)};
    for (auto& [place, common] : carried) {
      const datum start = contents(place, false);
      out_.widen(common, start, /*merges=*/true);
      out_.flatten(start, common, initial);
    }
    const std::map<slot, form> assumed = carried;
    const values variables = out_.code().begin_loop(initial);
    out_.code().loop_while(variables.front());
    const auto take_variables = [&](slot::kind passed_over) {
      for (std::span rest = std::span(variables).subspan(1);
           const auto& [place, common] : assumed) {
        const datum held = emitter::unflatten(common, rest);
        if (place.is == slot::kind::cell)
          state_.set(place.number, held);
        else if (place.is != passed_over)
          run_.set(place.number, held);
      }
    };
    take_variables(slot::kind::exported);
    const state::changes changed = state_.watch([&] { lift_region(body); });
    for (const auto& [cell, before] : changed) carried[{slot::kind::cell, cell}];

    values next{out_.number(
        out_.both(is_entered(header, /*goes_back=*/true), state_.has_not_failed()), boolean)};
    for (auto& [place, common] : carried) {
      const datum end = contents(place, true);
      out_.widen(common, end, /*merges=*/true);
      out_.flatten(end, common, next);
    }
    const bool is_as_assumed = carried == assumed;
    has_widened_ = has_widened_ || !is_as_assumed;
    out_.code().end_loop(is_as_assumed ? next : variables);
    for (const auto& [cell, before] : changed) state_.set(cell, before);
    take_variables(slot::kind::phi);
  }

  const program& code_;
  const structure& flow_;
  const detail::lift_request& request_;
  findings& known_;
  std::size_t written_before_;
  bool has_widened_ = false;
  interpreter run_;
  emitter& out_ = run_.out;
  state& state_ = run_.current;
};

}  // namespace

lifted_code lift_program(const program& code, const structure& flow,
                         const detail::lift_request& request) {
  constexpr int max_attempts = 64;
  findings known{{code, request.arguments.size(),
                  (request.is_visit ? request.arguments : request.results).size()}};
  for (int count = 0; count < max_attempts; ++count) {
    if (std::optional<lifted_code> made = attempt(code, flow, request, known).lift())
      return std::move(*made);
  }
  refuse("follows a chain of pointers in a loop");
}

}  // namespace fusile::lift

// The library's side of fusile/detail/lifting.hpp.

#include <cstdio>
#include <mutex>
#include <set>

#include "algorithms/vector_state.hpp"
#include "algorithms/writing.hpp"
#include "graph/control_flow.hpp"
#include "lift/extract.hpp"
#include "lift/lifter.hpp"
#include "ops/deferred_checks.hpp"
#include "ops/nodes.hpp"
#include "runtime/counters.hpp"

namespace fusile::lift {

/// What is read once for each use of a functor, and lasts as long as the process.
struct functor {
  std::string name;
  /// Why it has no code.
  std::string problem = {};
  program code = {};
  std::optional<structure> flow = {};
};

namespace {

thread_local std::uint64_t effects_run = 0;

/// From the signature of `detail::thunk::describe`, which goes on with `[F = NAME, Result = `.
std::string name_in(std::string_view signature) {
  const std::size_t first = signature.rfind("[F = ") + 5;
  return std::string(signature.substr(first, signature.rfind(", Result = ") - first));
}

const functor& functor_of(const detail::functor_source& source) {
  static base::checked_mutex reading;
  const std::lock_guard held(reading);
  if (source.read != nullptr) return *source.read;
  auto made = std::make_unique<functor>(functor{name_in(source.describe())});
  try {
    // The symbol of a member starts as the name of its class does, less the E that ends that.
    std::string_view type = source.thunk->name();
    type.remove_suffix(1);
    made->code = extract(embedded_bitcode(source.unit), fmt::format("_Z{}4callE", type));
    made->flow.emplace(made->code);
  } catch (const refusal& met) {
    made->problem = met.reason;
  } catch (const error& met) {
    made->problem = fmt::format("cannot be read: {}", met.what());
  }
  return *(source.read = made.release());
}

[[noreturn]] void throw_refusal(const char* call, const functor& refused, std::string_view reason) {
  fail<not_liftable>("{}: {} cannot run on the device: it {}", call, refused.name, reason);
}

class device_effects : public ops::effects {
 public:
  device_effects(const char* call, const functor& own, lifted_code& lifted, bool takes_position)
      : call_(call),
        own_(own),
        written_(std::move(lifted.written)),
        printed_(std::move(lifted.printed)),
        takes_position_(takes_position) {}

  void refuse() const override {
    throw_refusal(call_, own_,
                  "writes or prints, and this algorithm may call it any number of times");
  }

  ops::columns run(const char* call, const ops::traced_function& f,
                   const ops::columns& given) const override {
    ops::columns inputs = given;
    for (const array& input : inputs) ops::require_checks(call, input);
    for (const array& table : f.tables) ops::require_checks(call, table);
    if (takes_position_)
      inputs.push_back(algorithms::counting(call, inputs.front().shape(), f.check->where));
    ++effects_run;
    ops::columns results;
    try {
      results = apply(call, f, inputs);
    } catch (const error&) {
      publish(call);
      throw;
    }
    publish(call);
    return results;
  }

 private:
  /// Storing the node, or the one status word that reads it, runs each element once.
  static ops::columns apply(const char* call, const ops::traced_function& f,
                            const ops::columns& inputs) {
    const graph::function& body = f.closure.body;
    if (!ops::gives_only_literals(f)) {
      ops::traced_function pure = f;
      pure.side_effects = nullptr;
      return ops::map(call, ops::reporting_faults(pure), inputs);
    }
    array faults =
        ops::map(call, {{only_fault(f.check->body), f.closure.parameters}, f.tables}, inputs)
            .front();
    ops::require_no_faults(call, std::move(faults), f.check->explain);
    ops::columns constants;
    for (const std::uint32_t result : body.results) {
      const scalar number(body.body[result].type, body.body[result].immediate);
      constants.push_back(
          ops::to_array(ops::constant_view(number, inputs.front().shape()), f.check->where));
    }
    return constants;
  }

  static graph::function only_fault(graph::function body) {
    body.results = {body.results.back()};
    return body;
  }

  /// Brings the host's copies up to date, and prints.
  void publish(const char* call) const {
    for (detail::vector_storage* target : written_) {
      const std::lock_guard held(target->state().lock);
      detail::vector_edit edit(call, target->state(), 0, target->size(), /*has_gaps=*/true);
      edit.prepare();
      edit.commit();
    }
    if (!printed_.flush()) {
      fail(
          "{}: {} printed more than the {} bytes of arguments that one call can; print from fewer "
          "elements",
          call, own_.name, 8 * print_log::capacity_in_words);
    }
  }

  const char* call_;
  const functor& own_;
  std::set<detail::vector_storage*> written_;
  print_log printed_;
  bool takes_position_;
};

detail::lifted_function lift_functor(const functor& own, const detail::lift_request& request) {
  if (!own.flow) refuse("{}", own.problem);
  lifted_code made = lift_program(own.code, *own.flow, request);
  auto function = std::make_shared<ops::traced_function>(std::move(made.function));
  graph::function& body = function->closure.body;

  const bool takes_position = body.arguments.size() > request.arguments.size();
  const bool has_effects = takes_position || !made.written.empty();
  if (has_effects || !made.sites.empty()) {
    const auto explain = [call = request.call, &own,
                          sites = std::move(made.sites)](std::uint64_t fault) {
      return fault == 0 ? std::string()
                        : fmt::format("{}: {} {}", call, own.name, describe_fault(sites, fault));
    };
    function->check =
        std::make_shared<ops::fault_check>(ops::fault_check{body, explain, request.where});
  }
  if (has_effects)
    function->side_effects =
        std::make_shared<device_effects>(request.call, own, made, takes_position);
  body.results.pop_back();
  graph::remove_dead_code(body);
  return {std::move(function), made.unchanged_leaves};
}

}  // namespace
}  // namespace fusile::lift

namespace fusile::detail {

bool is_lifted() noexcept { return false; }

void* lifted_address(const vector_storage* /*elements*/, int /*leaf*/) noexcept { return nullptr; }

void* lifted_argument(void* address, std::size_t /*size*/) noexcept { return address; }

std::uint64_t effects_so_far() { return lift::effects_run; }

lifted_function lift_call(const lift_request& request) {
  const lift::functor& own = lift::functor_of(request.source);
  try {
    return lift::lift_functor(own, request);
  } catch (const lift::refusal& met) {
    lift::throw_refusal(request.call, own, met.reason);
  }
}

void report_fallback(const char* call, const std::string& reason, bool could_lift) {
  static base::checked_mutex telling;
  static auto& told = *new std::set<std::string>;
  runtime::count_host_fallback();
  const std::lock_guard held(telling);
  if (!told.insert(reason).second) return;
  const char* const cause =
      could_lift ? "an iterator, an element or a function pointer that only the host can use"
                 : "a function or elements that cannot be traced. To move it to the GPU, build the "
                   "program with fusile-c++";
  fmt::print(stderr,
             "fusile: {}; see from-thrust.md. Further cases are only counted, in "
             "fusile::counters().host_fallbacks.\n",
             reason.empty()
                 ? fmt::format("thrust::{} ran on the host, since it has {}", call, cause)
                 : fmt::format("thrust::{}. It ran on the host", reason));
}

}  // namespace fusile::detail

// When a device runs pending work, and in which pieces. All of this needs the device's lock.

#include <algorithm>

#include <fusile/error.hpp>

#include "runtime/device.hpp"
#include "runtime/device_lost.hpp"

namespace fusile::runtime {
namespace {

/// A loaded kernel takes from 85 KB on the CPU to 1 MB on lavapipe.
constexpr std::size_t max_kernels = 384;
constexpr std::size_t kernels_after_eviction = 256;

bool are_done(std::span<const graph::node_ptr> roots) {
  return std::ranges::all_of(roots, [](const graph::node_ptr& root) {
    return root->is_stored() || root->lengths().elements() == 0;
  });
}

/// Whether `work` ends without an error. The loss of the device is still thrown.
template <class Work>
bool succeeds(const Work& work) {
  try {
    work();
    return true;
  } catch (const device_lost&) {
    throw;
  } catch (const error&) {
    return false;
  }
}

/// Makes pending nodes look stored while it lives, so that later cuts can be planned though earlier
/// ones have not run.
class pretence {
 public:
  pretence() = default;
  pretence(const pretence&) = delete;
  pretence& operator=(const pretence&) = delete;
  ~pretence() {
    for (contents& kept : kept_) swap_contents(kept);
  }

  void store(const graph::node_ptr& pending) {
    swap_contents(kept_.emplace_back(contents{pending}));
  }

 private:
  struct contents {
    graph::node_ptr owner;
    graph::node_kind kind = graph::stored{};
    std::vector<graph::view> inputs = {};
  };

  static void swap_contents(contents& kept) noexcept {
    std::swap(kept.owner->kind, kept.kind);
    std::swap(kept.owner->inputs, kept.inputs);
  }

  std::vector<contents> kept_;
};

}  // namespace

void device::run_request(node_list roots) {
  if (are_done(roots)) return;
  release_due_orphans();
  with_room([&] {
    if (run(roots, role::request)) return;
    // Results that fit one plan stay together, so that they can share their passes.
    if (roots.size() > 1 && plan::is_too_heavy(order_)) {
      const auto groups = plan::independent_seeds(plan::backlog(roots, nullptr));
      for (const auto& seeds : groups) run_cuts(seeds, plan::occasion::evaluation);
      if (are_done(roots)) return;
    }
    run_cuts(roots, plan::occasion::evaluation);
  });
}

void device::run_finished_turns(const graph::node_ptr& latest) {
  open();
  with_room([&] { run_cuts({&latest, 1}, plan::occasion::growth); });
  opened_->engine->queue().flush();
}

void device::run_cuts(node_list seeds, plan::occasion reason) {
  plan::cut_request asked = request_for(reason);
  if (succeeds([&] { try_cuts(seeds, asked, /*adds_readers=*/true); })) return;
  // The fault may lie in work that nobody has asked for. If not, it comes again.
  asked.spare_bytes = 0;
  try_cuts(seeds, asked, /*adds_readers=*/false);
}

void device::try_cuts(node_list seeds, const plan::cut_request& asked, bool adds_readers) {
  std::vector<plan::cut> cuts;
  {
    // The backlog holds its nodes, which would keep their memory from being reused.
    const auto find_readers = std::bind_front(&reader_index::find, &readers_);
    const plan::backlog work(seeds, adds_readers ? plan::reader_finder(find_readers) : nullptr);
    for (const plan::backlog_item& item : work.items)
      item.node->growth.store(0, std::memory_order_relaxed);
    cuts = plan::plan_cuts(work, asked, loops_);
  }
  for (plan::cut& next : cuts) {
    const bool is_request = asked.reason == plan::occasion::evaluation && &next == &cuts.back();
    plan::cut roots = std::move(next);
    if (is_request) {
      // A generator is no part of a backlog.
      std::ranges::copy_if(seeds, std::back_inserter(roots), &graph::node::is_generator);
    }
    run(roots, is_request ? role::request_after_cuts : role::cut);
  }
}

void device::release_due_orphans() {
  const std::uint64_t last_call = std::exchange(last_pause_, graph::latest_serial());
  release(orphans_.take_due(open().memory.in_use()), last_call);
}

/// Runs the work up to `last_call` that keeps these alive.
void device::release(const orphan_list::nodes& orphans, std::uint64_t last_call) {
  for (const std::weak_ptr<graph::node>& orphan : orphans) {
    std::vector<plan::cut> cuts;
    if (const graph::node_ptr seed = orphan.lock(); seed && seed->is_stored()) {
      const plan::backlog work({&seed, 1}, std::bind_front(&reader_index::find, &readers_));
      plan::cut_request asked = request_for(plan::occasion::release);
      asked.last_call = last_call;
      cuts = plan::plan_cuts(work, asked, loops_);
    }
    // An error is for whoever reads that work, who will get it again.
    succeeds([&] {
      for (plan::cut& next : cuts) run(plan::cut(std::move(next)), role::cut);
    });
  }
}

/// Does `work` and, if memory runs out, once more after running all that frees some.
void device::with_room(const std::function<void()>& work) {
  try {
    work();
  } catch (const out_of_memory&) {
    if (!opened_) throw;
    const std::uint64_t before = opened_->memory.in_use();
    release(orphans_.all(), UINT64_MAX);
    if (opened_->memory.in_use() >= before) throw;
    work();
  }
}

std::vector<plan::schedule> device::plan_without_running(node_list roots) {
  plan::loop_history history = loops_;
  plan::cut_request asked = request_for(plan::occasion::evaluation);
  asked.is_dry_run = true;
  std::vector<plan::cut> cuts = plan::plan_cuts(plan::backlog(roots, nullptr), asked, history);
  if (cuts.size() == 1) cuts.back().clear();
  cuts.back().insert(cuts.back().end(), roots.begin(), roots.end());

  std::vector<plan::schedule> schedules;
  pretence as_if_run;
  plan::topological_order order;
  for (const plan::cut& next : cuts) {
    order.list(next, spare_bytes());
    schedules.push_back(plan::make_schedule(order));
    for (const plan::entry& current : order.entries) {
      if (current.will_store) as_if_run.store(*current.holder);
    }
  }
  return schedules;
}

plan::cut_request device::request_for(plan::occasion reason) const {
  return {reason, facts_.unrolled_instructions, spare_bytes()};
}

std::uint64_t device::spare_bytes() const {
  return (opened_ ? opened_->memory.available() : facts_.memory) / 2;
}

/// Plans and launches the roots as one graph. Returns false if that is left to `run_cuts`.
bool device::run(node_list roots, role purpose) {
  while (!are_done(roots)) {
    opened& state = open();
    order_.list(roots, spare_bytes());
    order_.may_fail_after_writing = state.engine->may_fail_after_writing();
    const std::uint64_t listing = ++graphs_listed_;
    const bool may_cut = purpose == role::request;
    if (may_cut && plan::needs_cuts(order_)) return false;
    const std::shared_ptr<cached_schedule> steps =
        state.schedules.schedule_for(order_, !may_cut || !plan::may_hold_loop(order_));
    if (!steps) return false;
    prepare(*steps);
    if (loss_) throw device_lost(*loss_);
    // Another thread has had the lock meanwhile, and may have computed some of this graph.
    if (graphs_listed_ != listing) continue;
    if (purpose != role::cut) note_request();
    state.is_idle = false;
    try {
      state.launcher.run(order_, *steps);
      break;
    } catch (const outdated_preparation&) {
      continue;
    }
  }
  return true;
}

/// Marks the end of a turn on the listed nodes, and notes the orphans that running them will make.
void device::note_request() {
  for (const plan::entry& current : order_.entries) {
    graph::node& met = *current.node;
    if (met.is_stored()) continue;
    met.evaluated_after = last_pause_;
    // Those that this plan leaves unstored have nothing to release, and are passed over later.
    if (!met.inputs.empty() && !met.has_handle() && current.is_held_outside) {
      orphans_.add(*current.holder);
    }
  }
}

/// Prepares the steps that are not yet, and waits for their kernels, without the lock.
void device::prepare(cached_schedule& steps) {
  struct request {
    std::size_t number;
    plan::alignment aligned;
    std::unique_ptr<prepared_step> made;
  };
  const plan::schedule& planned = steps.planned;
  std::vector<request> missing;
  for (std::size_t number = 0; number < planned.steps.size(); ++number) {
    if (steps.find_prepared(number) != nullptr) continue;
    missing.push_back({number, plan::alignment::of(planned.steps[number], planned.values.all())});
  }
  if (missing.empty()) return;

  bound_kernels();
  opened& state = *opened_;
  const auto prepare_all = [&] {
    const base::checked_mutex::released_scope unlocked(mutex_);
    std::vector<kernel_future> kernels;
    for (auto& [number, aligned, made] : missing) {
      made = state.engine->prepare(planned.steps[number], aligned, state.kernels);
      made->has_effects = std::ranges::any_of(
          planned.steps[number].functions(),
          [](const graph::function* code) { return code->uses(graph::op_flags::has_effect); });
      kernels.insert(kernels.end(), made->kernels.begin(), made->kernels.end());
    }
    state.kernels.build(kernels);
  };
  try {
    prepare_all();
  } catch (const out_of_memory&) {
    // Kernels take device memory too, which the pool's reserve may hold.
    state.memory.trim();
    prepare_all();
  }
  for (auto& [number, aligned, made] : missing)
    steps.prepared[number].emplace_back(aligned, std::move(made));
}

void device::bound_kernels() {
  opened& state = *opened_;
  if (state.kernels.size() < max_kernels) return;
  wait_if_busy();
  state.kernels.shrink_to(kernels_after_eviction);
  // The kernels that are left are held by schedules.
  while (state.kernels.size() > kernels_after_eviction && state.schedules.size() > 0) {
    state.schedules.drop_older_half();
    state.kernels.shrink_to(kernels_after_eviction);
  }
}

}  // namespace fusile::runtime

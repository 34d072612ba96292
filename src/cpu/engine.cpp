#include "cpu/engine.hpp"

#include "base/overloaded.hpp"
#include "cpu/job.hpp"
#include "runtime/counters.hpp"

namespace fusile::cpu {
namespace {

struct prepared_step final : runtime::prepared_step {
  void launch(const runtime::launch_arguments& arguments) override {
    run(arguments);
    runtime::count_launch();
  }

  step_runner run;
};

step_runner in_one_go(std::shared_ptr<grouped_step> work) {
  return [work = std::move(work)](const runtime::launch_arguments& arguments) {
    work->bind(arguments);
    work->run_groups(0, work->cut.groups());
  };
}

step_runner prepare_library_call(const job& work, graph::routine name) {
  switch (name) {
    case graph::routine::matrix_product: return prepare_product(work);
    case graph::routine::mtgp32: return prepare_mtgp32(work);
    case graph::routine::fourier_pass: return prepare_fourier_pass(work);
    case graph::routine::sparse_product: return prepare_sparse_product(work);
    default: return prepare_factorisation(work);
  }
}

}  // namespace

std::unique_ptr<runtime::prepared_step> engine::prepare(const plan::step& planned,
                                                        plan::alignment /*aligned*/,
                                                        runtime::kernel_cache& kernels) {
  auto made = std::make_unique<prepared_step>();
  const job work{planned, kernels, compiler_, *made};
  made->run = std::visit(
      overloaded{[&](const plan::map&) { return in_one_go(prepare_map(work)); },
                 [&](const plan::fold&) { return in_one_go(prepare_fold(work)); },
                 [&](const plan::row_stages&) { return prepare_row_stages(work); },
                 [&](const plan::scan&) { return prepare_scan(work); },
                 [&](const plan::scatter&) { return prepare_scatter(work); },
                 [&](const plan::sort& sorting) {
                   return sorting.compares ? prepare_merge_sort(work) : prepare_radix_sort(work);
                 },
                 [&](const plan::library_call& called) {
                   return prepare_library_call(work, called.name);
                 }},
      planned.kind);
  return made;
}

}  // namespace fusile::cpu

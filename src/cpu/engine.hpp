#pragma once

#include "cpu/host_queue.hpp"
#include "cpu/jit.hpp"
#include "runtime/backend.hpp"

namespace fusile::cpu {

/// Compiles steps by LLVM. A launch runs a step to its end before it returns.
class engine final : public runtime::engine {
 public:
  runtime::queue& queue() override { return queue_; }

  std::unique_ptr<runtime::prepared_step> prepare(const plan::step& planned,
                                                  plan::alignment aligned,
                                                  runtime::kernel_cache& kernels) override;

 private:
  host_queue queue_;
  jit_compiler compiler_;
};

}  // namespace fusile::cpu

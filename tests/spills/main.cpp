#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <mutex>
#include <regex>
#include <sstream>

#include <fusile/device.hpp>

#include "../inner/dry_device.hpp"
#include "base/fail.hpp"
#include "cuda/backend.hpp"
#include "vulkan/backend.hpp"
#include "workloads.hpp"

// Compiles the kernels of everyday workloads for one target, runs none, and prints what the
// compiler says of each. scripts/spills starts this program and reads its output.
namespace fusile_test {
namespace {

namespace fu = fusile;

/// The file of src/gpu/kernels that ends the source.
std::string skeleton_of(const std::string& source) {
  for (const auto& file : std::filesystem::directory_iterator(FUSILE_KERNELS)) {
    std::ostringstream text;
    text << std::ifstream(file.path()).rdbuf();
    if (source.ends_with(text.str())) return file.path().stem();
  }
  fu::fail("a kernel ends in no skeleton of {}", FUSILE_KERNELS);
}

/// It returns no binary, so that the disk cache never spares the compiler.
class reporting_driver : public dry_driver {
 public:
  std::vector<std::byte> compile(const std::string& source) final {
    const std::scoped_lock lock(output_);
    fmt::print("Kernel: {}\n", skeleton_of(source));
    report(source);
    return {};
  }

 private:
  virtual void report(const std::string& source) = 0;

  std::mutex output_;
};

/// reporting_vulkan.cpp prints as each kernel loads.
class vulkan_driver final : public reporting_driver {
 public:
  explicit vulkan_driver(std::string_view id) : real_(fu::vulkan::open_driver(id)) {}

  fu::gpu::device_traits traits() const override { return real_->traits(); }
  std::string prelude(const fu::gpu::device_traits& assumed, bool uses_f64) const override {
    return real_->prelude(assumed, uses_f64);
  }

 private:
  void report(const std::string& source) override { real_->load(real_->compile(source)); }

  std::unique_ptr<fu::gpu::driver> real_;
};

fu::device first_vulkan_device() {
  const fu::runtime::discovery found = fu::vulkan::backend().discover();
  if (found.devices.empty()) fu::fail("{}", found.problems.front());
  const fu::runtime::found_device& first = found.devices.front();
  fmt::print("Target: {}, {}\n", first.name, first.api);
  return dry_device(std::make_unique<vulkan_driver>(first.id));
}

#ifdef FUSILE_WITH_CUDA
class cuda_driver final : public reporting_driver {
 public:
  explicit cuda_driver(int architecture) : nvrtc_(architecture) {
    if (!nvrtc_.writes_cubins()) fu::fail("no installed NVRTC knows sm_{}", architecture);
    fmt::print("Target: NVRTC {}.{}\n", nvrtc_.release().major, nvrtc_.release().minor);
  }

  fu::gpu::device_traits traits() const override { return fu::cuda::traits(); }
  std::string prelude(const fu::gpu::device_traits& /*assumed*/, bool /*uses_f64*/) const override {
    return fu::cuda::prelude();
  }

 private:
  void report(const std::string& source) override {
    fmt::print("Width: {}\n{}\n", traits().warp_size, nvrtc_.resource_report(source));
  }

  fu::cuda::nvrtc_compiler nvrtc_;
};
#endif

fu::device device_for(const std::string& target) {
  if (target == "vulkan") return first_vulkan_device();
#ifdef FUSILE_WITH_CUDA
  if (target.starts_with("sm_")) {
    return dry_device(std::make_unique<cuda_driver>(std::stoi(target.substr(3))));
  }
#endif
  fu::fail("this build has no target '{}'", target);
}

}  // namespace
}  // namespace fusile_test

int main(int argc, char** argv) try {
  if (argc != 3) fusile::fail("usage: fusile-spills vulkan|sm_NN PATTERN");
  fusile::set_default_device(fusile_test::device_for(argv[1]));
  const std::regex wanted(argv[2]);
  for (const auto& [name, run] : fusile_test::everyday_workloads()) {
    if (!std::regex_search(name, wanted)) continue;
    fmt::print("Workload: {}\n", name);
    run();
  }
  return 0;
} catch (const std::exception& failure) {
  fmt::print(stderr, "fusile-spills: {}\n", failure.what());
  return 1;
}

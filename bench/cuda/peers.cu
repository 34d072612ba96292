#include <algorithm>

#include "tables.hpp"

namespace bench::gpu {
namespace {

contender copy(context& in) {
  return array_contender(in.size, [&in](float* out) {
    check(
        cudaMemcpyAsync(out, in.x.data().get(), in.size * sizeof(float), cudaMemcpyDeviceToDevice));
  });
}

contender upload(context& in) {
  return array_contender(in.size, [&in](float* out) {
    check(cudaMemcpy(out, in.host.x.data(), in.size * sizeof(float), cudaMemcpyHostToDevice));
  });
}

contender download(context& in) {
  const auto values = std::make_shared<std::vector<float>>(in.size);
  const auto run = [values, &in] {
    check(cudaMemcpy(values->data(), in.x.data().get(), in.size * sizeof(float),
                     cudaMemcpyDeviceToHost));
  };
  return {run, [values] { return list(*values); }};
}

contender pinned_upload(context& in) {
  const auto values = pinned<float>(in.size);
  std::copy_n(in.host.x.data(), in.size, values.get());
  return array_contender(in.size, [values, &in](float* out) {
    check(cudaMemcpy(out, values.get(), in.size * sizeof(float), cudaMemcpyHostToDevice));
  });
}

contender pinned_download(context& in) {
  const auto values = pinned<float>(in.size);
  const auto run = [values, &in] {
    check(cudaMemcpy(values.get(), in.x.data().get(), in.size * sizeof(float),
                     cudaMemcpyDeviceToHost));
  };
  return {run, [values, &in] { return list(std::vector(values.get(), values.get() + in.size)); }};
}

std::vector<entry> copy_peers() {
  return {
      {"copy", "cudaMemcpy", copy},
      {"upload", "pageable memory", upload},
      {"upload", "pinned memory", pinned_upload},
      {"download", "pageable memory", download},
      {"download", "pinned memory", pinned_download},
  };
}

}  // namespace
}  // namespace bench::gpu

bench::peer_group bench::cuda_peers(const host_inputs& host) {
  using namespace gpu;
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0));
  return {card.name,
          bound_to(host, {copy_peers(), array_peers(), algorithm_peers(), cub_peers(),
                          reduction_peers(), random_peers(), product_peers(), program_peers()})};
}

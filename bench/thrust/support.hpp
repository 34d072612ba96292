#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string_view>
#include <vector>

#include <thrust/copy.h>
#include <thrust/device_vector.h>

#include "../peers.hpp"

// This folder's peers are compiled once for each of Thrust's back ends, each into a namespace of
// its own. A system.hpp names that namespace, and defines `total`, `wait`, `policy_with` and
// `copyable`.
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#include "../cuda/system.hpp"
#else
#include "../openmp/system.hpp"
#endif

namespace bench::PEER_SYSTEM {

/// Thrust's temporary storage. It keeps its blocks, so that only a first run allocates.
class scratch_pool {
 public:
  using value_type = char;

  char* allocate(std::size_t bytes) {
    for (block& spare : blocks_) {
      if (spare.in_use || spare.bytes.size() < bytes) continue;
      spare.in_use = true;
      return spare.data();
    }
    return blocks_.emplace_back(bytes).data();
  }

  void deallocate(char* data, std::size_t /*bytes*/) {
    for (block& used : blocks_) {
      if (used.data() == data) used.in_use = false;
    }
  }

 private:
  struct block {
    explicit block(std::size_t size) : bytes(size) {}
    char* data() { return bytes.data().get(); }

    thrust::device_vector<char> bytes;
    bool in_use = true;
  };

  std::list<block> blocks_;
};

/// What all peers share: the inputs on the device, and a policy that neither allocates nor waits.
struct context {
  explicit context(const host_inputs& host) : host(host), size(host.size), x(host.x), y(host.y) {}

  auto policy() { return policy_with(scratch); }

  const host_inputs& host;
  std::int64_t size;
  thrust::device_vector<float> x;
  thrust::device_vector<float> y;
  scratch_pool scratch;
};

/// A row of a file's table of peers.
struct entry {
  std::string_view workload;
  std::string_view name;
  contender (*prepare)(context&);
};

std::vector<entry> array_peers();
std::vector<entry> algorithm_peers();
std::vector<entry> program_peers();

/// The peers of these tables, on one copy of the inputs.
inline std::vector<peer> bound_to(const host_inputs& host,
                                  const std::vector<std::vector<entry>>& tables) {
  const auto in = std::make_shared<context>(host);
  std::vector<peer> peers;
  for (const std::vector<entry>& table : tables) {
    for (const entry& row : table) {
      peers.push_back({row.workload, row.name, [in, row] { return row.prepare(*in); }});
    }
  }
  return peers;
}

template <class T>
using buffer = std::shared_ptr<thrust::device_vector<T>>;

template <class T>
T* address(const buffer<T>& vector) {
  return vector->data().get();
}

template <class T>
buffer<T> device_buffer(std::size_t size) {
  return std::make_shared<thrust::device_vector<T>>(size);
}

/// The first `size` elements of a vector on the device.
template <class T>
host_values fetch(const thrust::device_vector<T>& vector, std::size_t size) {
  std::vector<T> values(size);
  thrust::copy_n(vector.begin(), size, values.data());
  return values;
}

/// A contender whose `launch(output)` fills an array of `size` floats, or T, on the device.
template <class T = float, class Launch>
contender array_contender(std::size_t size, Launch launch) {
  const auto output = device_buffer<T>(size);
  const auto run = [=] {
    launch(output->data().get());
    wait();
  };
  return {run, [=] { return list(fetch(*output, size)); }};
}

}  // namespace bench::PEER_SYSTEM

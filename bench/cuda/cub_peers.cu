#include <thrust/reverse.h>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "../thrust/algorithm_data.hpp"
#include "tables.hpp"

namespace bench::gpu {
namespace {

/// Makes a CUB call, `call(storage, bytes)`, with temporary storage from the pool.
template <class Call>
void with_storage(context& in, const Call& call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes));
  char* storage = in.scratch.allocate(bytes);
  check(call(storage, bytes));
  in.scratch.deallocate(storage, bytes);
}

template <class T>
contender scan(context& in) {
  return array_contender<T>(in.size, [&in, data = random_data<T>(in)](T* out) {
    with_storage(in, [&](void* storage, std::size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(storage, bytes, address(data), out,
                                           static_cast<unsigned>(in.size));
    });
  });
}

// Into a second buffer, where CUB leaves the rejected elements in reverse order.
contender stable_partition(context& in) {
  return array_contender(in.size, [&in, count = pinned<unsigned>(1)](float* out) {
    with_storage(in, [&](void* storage, std::size_t& bytes) {
      return cub::DevicePartition::If(storage, bytes, in.x.data().get(), out, count.get(),
                                      static_cast<unsigned>(in.size), is_low{});
    });
    wait();
    thrust::reverse(in.policy(), out + *count, out + in.size);
  });
}

/// The two buffers between which a radix sort moves a column, and the values that it starts from.
template <class T>
struct sort_column {
  explicit sort_column(buffer<T> values) : original(std::move(values)) {}

  void reset() { restore(both.Current(), *original); }
  host_values sorted() const { return fetch(both.selector == 0 ? front : back, front.size()); }

  buffer<T> original;
  thrust::device_vector<T> front = *original;
  thrust::device_vector<T> back = *original;
  cub::DoubleBuffer<T> both{front.data().get(), back.data().get()};
};

template <class T>
contender sort_keys(context& in) {
  const auto keys = std::make_shared<sort_column<T>>(random_data<T>(in));
  const auto run = [=, &in] {
    with_storage(in, [&](void* storage, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(storage, bytes, keys->both,
                                            static_cast<unsigned>(in.size));
    });
    wait();
  };
  return {run, [=] { return list(keys->sorted()); }, [=] { keys->reset(); }};
}

contender sort_pairs(context& in) {
  const auto keys = std::make_shared<sort_column<word>>(random_data<word>(in));
  const auto values = std::make_shared<sort_column<word>>(tabulated(in, position_over{1}));
  const auto run = [=, &in] {
    with_storage(in, [&](void* storage, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(storage, bytes, keys->both, values->both,
                                             static_cast<unsigned>(in.size));
    });
    wait();
  };
  const auto reset = [=] {
    keys->reset();
    values->reset();
  };
  return {run, [=] { return list(keys->sorted(), values->sorted()); }, reset};
}

}  // namespace

std::vector<entry> cub_peers() {
  return {
      {"scan-u32", "CUB", scan<word>},
      {"scan-f32", "CUB", scan<float>},
      {"stable-partition", "CUB, then reverse", stable_partition},
      {"sort-u32", "CUB", sort_keys<word>},
      {"sort-f32", "CUB", sort_keys<float>},
      {"sort-pairs", "CUB", sort_pairs},
  };
}

}  // namespace bench::gpu

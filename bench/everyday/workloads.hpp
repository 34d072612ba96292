#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <fusile/fusile.hpp>

// Array work as a user would write it first. peers.py has each workload under the same name, on the
// same numbers, for NumPy, PyTorch, JAX and CuPy.
namespace bench::everyday {

namespace fu = fusile;

/// Makes a workload's inputs, stored on the default device. Each call gives other numbers.
class inputs {
 public:
  /// At full size, each workload has about 2^27 elements. It gets 2^shrinking times fewer.
  explicit inputs(int shrinking) : shrinking_(shrinking) {}

  /// 2^power, made smaller with the workload.
  std::int64_t length(int power) const {
    return std::int64_t{1} << std::max(power - shrinking_, 0);
  }
  /// The same for the side of a square.
  std::int64_t side(int power) const { return std::int64_t{1} << (power - shrinking_ / 2); }

  /// From 0 up to 1, with 24 bits.
  fu::array uniform(const fu::shape& lengths, fu::dtype type = fu::f32);
  /// From 0 up to `end`.
  fu::array integers(const fu::shape& lengths, std::int64_t end, fu::dtype type = fu::i32);

 private:
  fu::array words(const fu::shape& lengths);

  int shrinking_;
  std::uint32_t made_ = 0;
};

using job = std::function<fu::array()>;

struct workload {
  std::string_view name;
  job (*prepare)(inputs&);
};

std::vector<workload> fusion_workloads();
std::vector<workload> algorithm_workloads();

/// A group of its own, whose peers are in toolbox_peers.py.
std::vector<workload> toolbox_workloads();

/// A mean of the elements' magnitudes under uneven weights, so that it notices a wrong order too.
double checksum(const fu::array& result);

inline fu::array stored(const fu::array& x) {
  fu::eval(x);
  return x;
}

}  // namespace bench::everyday

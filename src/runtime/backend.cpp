#include "runtime/backend.hpp"

#include <utility>

#include "runtime/trace.hpp"

namespace fusile::runtime {
namespace {

class host_clock final : public device_clock {
 public:
  void record() override { times_.push_back(trace_seconds()); }
  std::vector<double> take_times() override { return std::exchange(times_, {}); }

 private:
  std::vector<double> times_;
};

}  // namespace

std::shared_ptr<std::byte> queue::allocate_pinned(std::size_t bytes) {
  return {static_cast<std::byte*>(operator new(bytes)),
          [](void* first) { operator delete(first); }};
}

std::unique_ptr<device_clock> queue::make_clock() { return std::make_unique<host_clock>(); }

}  // namespace fusile::runtime

#include "cuda/events.hpp"

namespace fusile::cuda {
namespace {

class event_clock final : public runtime::device_clock {
 public:
  event_clock(std::shared_ptr<const context> owner, CUstream stream)
      : owner_(std::move(owner)), stream_(stream) {}

  void record() override {
    if (used_ == events_.size()) events_.push_back(make_event(owner_, CU_EVENT_DEFAULT));
    const context::scope current(*owner_);
    check_queued(api().cuEventRecord(events_[used_].get(), stream_), "record an event");
    ++used_;
  }

  // From one event to the next, since the driver answers in single precision.
  std::vector<double> take_times() override {
    const context::scope current(*owner_);
    std::vector<double> times(std::exchange(used_, 0));
    for (std::size_t i = 1; i < times.size(); ++i) {
      float milliseconds = 0;
      check(api().elapsed_time(&milliseconds, events_[i - 1].get(), events_[i].get()),
            "time its work");
      times[i] = times[i - 1] + milliseconds / 1e3;
    }
    return times;
  }

 private:
  std::shared_ptr<const context> owner_;
  CUstream stream_;
  std::vector<owned<CUevent>> events_;
  std::size_t used_ = 0;
};

}  // namespace

owned<CUevent> make_event(const std::shared_ptr<const context>& owner, unsigned flags) {
  const context::scope current(*owner);
  CUevent event = nullptr;
  check(api().cuEventCreate(&event, flags), "create an event");
  return {owner, event, api().cuEventDestroy};
}

class fence_maker::event_fence final : public gpu::fence {
 public:
  explicit event_fence(const std::shared_ptr<const context>& owner)
      : owner_(*owner), event_(make_event(owner)) {}

  void record(CUstream stream) {
    const context::scope current(owner_);
    check_queued(api().cuEventRecord(event_.get(), stream), "record an event");
  }

  bool is_passed() override {
    const context::scope current(owner_);
    const CUresult result = api().cuEventQuery(event_.get());
    if (result != CUDA_ERROR_NOT_READY) check_queued(result, "finish the device's work");
    return result == CUDA_SUCCESS;
  }

  void wait() override {
    const context::scope current(owner_);
    check_queued(api().cuEventSynchronize(event_.get()), "finish the device's work");
  }

 private:
  const context& owner_;
  owned<CUevent> event_;
};

std::shared_ptr<gpu::fence> fence_maker::at_end_of(CUstream stream) {
  const bool has_free = !made_.empty() && made_.front().use_count() == 1;
  made_.push_back(has_free ? made_.front() : std::make_shared<event_fence>(owner_));
  if (has_free) made_.pop_front();
  made_.back()->record(stream);
  return made_.back();
}

std::unique_ptr<runtime::device_clock> make_clock(std::shared_ptr<const context> owner,
                                                  CUstream stream) {
  return std::make_unique<event_clock>(std::move(owner), stream);
}

}  // namespace fusile::cuda

#include "runtime/registry.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <list>

#include "base/descriptor.hpp"
#include "base/fail.hpp"
#include "base/system.hpp"
#include "runtime/device.hpp"
#include "runtime/exit.hpp"
#include "runtime/log.hpp"
#include "runtime/trace.hpp"

namespace fusile::runtime {
namespace {

/// A virtual or software Vulkan device is slower than `cpu`, so it is used only when named.
bool is_emulated(const core::device& candidate) {
  const std::string& id = candidate.id();
  return (id[0] == 'v' || id[0] == 'c') && id[1] >= '0' && id[1] <= '9';
}

/// Loads each back end when a device of it is first asked for.
class registry {
 public:
  /// Never destroyed: static arrays may outlive any destructor, and so may drivers' threads.
  static registry& instance() {
    static auto* const only = new registry;
    return *only;
  }

  const std::vector<backend>& backends() const { return backends_; }

  /// What back end `number` found.
  std::vector<core::device> devices_of(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    return load(number).devices;
  }

  std::vector<std::string> problems_of(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    return load(number).problems;
  }

  std::vector<device*> loaded_devices() {
    const std::scoped_lock lock(mutex_);
    std::vector<device*> loaded;
    for (device& next : devices_) loaded.push_back(&next);
    return loaded;
  }

  /// Stops any thread that asks for a device from now on.
  void close() {
    if (!mutex_.would_hang()) mutex_.lock();
  }

  /// A forked child has none of the threads that a wait for a device needs.
  bool is_inherited() const { return getpid() != owner_; }

  std::atomic<device*> chosen_default = nullptr;

 private:
  struct findings {
    std::vector<core::device> devices;
    std::vector<std::string> problems;
  };

  const findings& load(std::size_t number) {
    if (findings_[number]) return *findings_[number];
    discovery found;
    try {
      const loading_scope loading;
      const base::file_size_signal_guard guard;  // Drivers write caches of their own.
      found = backends_[number].discover();
    } catch (const out_of_memory&) {
      throw;  // A later call may have the room, so this is not remembered as the back end's
              // absence.
    } catch (const error& problem) {
      found.problems = {problem.what()};
    }
    findings& kept = findings_[number].emplace(findings{.problems = found.problems});
    for (found_device& next : found.devices) {
      kept.devices.emplace_back(devices_.emplace_back(std::move(next)));
    }
    return kept;
  }

  const std::vector<backend> backends_ = all_backends();
  const pid_t owner_ = getpid();
  base::checked_mutex mutex_;
  std::vector<std::optional<findings>> findings_{backends_.size()};
  std::list<device> devices_;
};

/// The devices that are present, and why others are not.
std::string inventory() {
  std::string text;
  for (const core::device& present : devices()) {
    text +=
        fmt::format("{} {} ({})", text.empty() ? "present:" : ",", present.id(), present.name());
  }
  if (text.empty()) text = "none is present";
  for (const auto& [name, reason] : unavailable_backends()) {
    text += fmt::format("; {}: {}", name, reason);
  }
  return text;
}

device& named_device(std::string_view asker, std::string_view id) {
  registry& all = registry::instance();
  for (std::size_t number = 0; number < all.backends().size(); ++number) {
    if (!all.backends()[number].owns(id)) continue;
    for (const core::device& present : all.devices_of(number)) {
      if (present.id() == id) return present.state();
    }
  }
  fail("{}: no device '{}'; {}", asker, id, inventory());
}

device& initial_default() {
  const char* named = std::getenv("FUSILE_DEVICE");
  if (named != nullptr && *named != '\0') return named_device("FUSILE_DEVICE", named);

  registry& all = registry::instance();
  for (std::size_t number = 0; number < all.backends().size(); ++number) {
    for (const core::device& present : all.devices_of(number)) {
      if (!is_emulated(present)) return present.state();
    }
  }
  fail("default_device: no GPU and no cpu back end; {}", inventory());
}

/// Nothing can catch an error at exit, and one device's must not keep the others from their turn.
void at_exit_for_each_device(void (device::*action)()) {
  const auto attempt = [](const auto& work) {
    try {
      work();
    } catch (const error& problem) {
      log(problem.what());
    }
  };
  attempt([&] {
    for (device* loaded : registry::instance().loaded_devices()) {
      attempt([&] { (loaded->*action)(); });
    }
  });
}

}  // namespace

void wait_for_devices() {
  for (device* loaded : registry::instance().loaded_devices()) loaded->wait();
}

void wait_for_devices_at_exit() {
  registry::instance();
  base::at_exit([](std::optional<int> /*status*/) {
    if (registry::instance().is_inherited()) return;
    at_exit_for_each_device(&device::wait_at_exit);
    print_trace_summary();
  });
}

void close_devices() {
  if (registry::instance().is_inherited()) return;
  at_exit_for_each_device(&device::close);
  registry::instance().close();
}

}  // namespace fusile::runtime

namespace fusile::core {

using runtime::registry;

device::device(std::string_view id) : state_(&runtime::named_device("device", id)) {}

std::vector<device> devices() {
  std::vector<device> present;
  for (std::size_t number = 0; number < registry::instance().backends().size(); ++number) {
    std::ranges::copy(registry::instance().devices_of(number), std::back_inserter(present));
  }
  std::ranges::stable_sort(present, {}, runtime::is_emulated);
  return present;
}

std::vector<unavailable_backend> unavailable_backends() {
  registry& all = registry::instance();
  std::vector<unavailable_backend> missing;
  for (std::size_t number = 0; number < all.backends().size(); ++number) {
    for (const std::string& reason : all.problems_of(number)) {
      missing.push_back({all.backends()[number].name, reason});
    }
  }
  return missing;
}

device default_device() {
  std::atomic<runtime::device*>& chosen = registry::instance().chosen_default;
  if (runtime::device* unset = nullptr; chosen == unset) {
    chosen.compare_exchange_strong(unset, &runtime::initial_default());
  }
  return device(*chosen);
}

void set_default_device(const device& where) {
  registry::instance().chosen_default = &where.state();
}

}  // namespace fusile::core

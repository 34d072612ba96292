#include "runtime/trace.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "base/forks.hpp"
#include "base/system.hpp"
#include "runtime/labels.hpp"
#include "runtime/log.hpp"

namespace fusile::runtime {
namespace {

using nlohmann::json;

constexpr std::array activity_names{"compile", "upload", "download", "wait"};

/// Events are written once so many bytes of them have gathered, or when a device's arrive.
constexpr std::size_t gathered_bytes = 1 << 20;

/// A label is the user's text, and need not even be UTF-8.
std::string to_text(const json& value) {
  return value.dump(-1, ' ', false, json::error_handler_t::replace);
}

struct totals {
  void add(double more_seconds, std::uint64_t more_bytes) {
    ++count;
    seconds += more_seconds;
    bytes += more_bytes;
  }
  double rate() const { return seconds > 0 ? static_cast<double>(bytes) / seconds : 0; }

  std::uint64_t count = 0;
  double seconds = 0;
  std::uint64_t bytes = 0;
};

struct device_totals {
  std::size_t track = 0;
  double bandwidth = 0;
  std::map<std::string, totals> by_label;
};

class trace_file {
 public:
  /// Null if none is asked for. Never destroyed, as work may go on after main returns.
  static trace_file* instance() {
    static trace_file* const only = [] {
      std::string path = base::path_from_environment("FUSILE_TRACE");
      if (path.empty()) return static_cast<trace_file*>(nullptr);
      if (const std::size_t place = path.find("%p"); place != std::string::npos)
        path.replace(place, 2, std::to_string(getpid()));
      try {
        return new trace_file(path);
      } catch (const error& problem) {
        fail("FUSILE_TRACE: cannot write '{}': {}", path, problem.what());
      }
    }();
    return only != nullptr && only->depth_ == base::fork_depth() ? only : nullptr;
  }

  void add_span(activity kind, const char* name, std::string_view device, std::uint64_t bytes,
                double start) {
    const double end = trace_seconds();
    json details = json::object();
    if (!device.empty()) details["device"] = device;
    if (bytes > 0) details["bytes"] = bytes;
    if (current_label() != 0) details["label"] = name_of_label(current_label());
    const auto number = static_cast<std::size_t>(kind);
    const bool is_copy = kind == activity::upload || kind == activity::download;

    const std::scoped_lock lock(mutex_);
    thread_local const std::size_t track = add_track(fmt::format("host thread {}", ++threads_));
    add_event(track, is_copy ? "copy" : activity_names.at(number),
              kind == activity::compile ? name
                                        : fmt::format("{} for {}", activity_names.at(number), name),
              start, end, std::move(details));
    on_host_.at(number).add(end - start, bytes);
    if (gathered_.size() > gathered_bytes) write_out();
  }

  void add_steps(const std::string& id, double bandwidth, std::span<const traced_step> steps) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, is_new] = devices_.try_emplace(id);
    device_totals& device = entry->second;
    if (is_new) device.track = add_track(id);
    device.bandwidth = bandwidth;
    for (const traced_step& step : steps) {
      add_event(device.track, "kernel", step.name(), step.start, step.end,
                {{"device", id},
                 {"label", step.label},
                 {"operations", step.operations},
                 {"step", step.summary},
                 {"bytes", step.bytes}});
      device.by_label[step.label].add(step.end - step.start, step.bytes);
    }
    write_out();
  }

  void print_summary() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(is_summed_up_, true)) return;
    std::string text = fmt::format("the trace is in {}", path_);
    for (const auto& [id, device] : devices_) text += table_of(id, device);
    text += fmt::format("\n\n{:>8} {:>10} {:>10} {:>8}  on the host", "calls", "ms", "MB", "GB/s");
    for (std::size_t kind = 0; kind < on_host_.size(); ++kind)
      text += fmt::format("\n{}  {}", row_of(on_host_.at(kind)), activity_names.at(kind));
    log(text);
  }

 private:
  explicit trace_file(const std::string& path)
      : path_(path), file_(path, O_WRONLY | O_CREAT | O_TRUNC, 0666) {
    gathered_ = R"({"displayTimeUnit":"ms","traceEvents":[)"
                "\n" +
                to_text({{"ph", "M"},
                         {"name", "process_name"},
                         {"pid", process_},
                         {"args", {{"name", "Fusile"}}}});
    write_out();
  }

  static std::string row_of(const totals& sum) {
    return fmt::format("{:8} {:10.3f} {:10.1f} {:8.1f}", sum.count, sum.seconds * 1e3,
                       static_cast<double>(sum.bytes) / 1e6, sum.rate() / 1e9);
  }

  static std::string table_of(const std::string& id, const device_totals& device) {
    std::vector<std::pair<std::string, totals>> rows(device.by_label.begin(),
                                                     device.by_label.end());
    std::ranges::stable_sort(rows, std::greater(),
                             [](const auto& row) { return row.second.seconds; });
    std::string text = fmt::format("\n\n{:>8} {:>10} {:>10} {:>8} {:>6}  label on {}", "steps",
                                   "ms", "MB", "GB/s", "share", id);
    if (device.bandwidth > 0)
      text += fmt::format(", whose bandwidth is {:.1f} GB/s", device.bandwidth / 1e9);
    for (const auto& [label, sum] : rows) {
      // Escaped, so that a label can neither forge a row nor steer the terminal.
      const std::string quoted = to_text(label);
      text += fmt::format(
          "\n{} {:>6}  {}", row_of(sum),
          device.bandwidth > 0 ? fmt::format("{:.0f}%", 100 * sum.rate() / device.bandwidth) : "",
          label.empty() ? "(none)" : quoted.substr(1, quoted.size() - 2));
    }
    return text;
  }

  json summary() const {
    json rows = json::array();
    for (const auto& [id, device] : devices_) {
      for (const auto& [label, sum] : device.by_label) {
        rows.push_back({{"device", id},
                        {"label", label},
                        {"steps", sum.count},
                        {"ms", sum.seconds * 1e3},
                        {"bytes", sum.bytes},
                        {"share_of_bandwidth",
                         device.bandwidth > 0 ? json(sum.rate() / device.bandwidth) : json()}});
      }
    }
    return rows;
  }

  std::size_t add_track(const std::string& name) {
    gathered_ += ",\n" + to_text({{"ph", "M"},
                                  {"name", "thread_name"},
                                  {"pid", process_},
                                  {"tid", ++tracks_},
                                  {"args", {{"name", name}}}});
    return tracks_;
  }

  void add_event(std::size_t track, const char* category, const std::string& name, double start,
                 double end, json details) {
    gathered_ += ",\n" + to_text({{"ph", "X"},
                                  {"cat", category},
                                  {"name", name},
                                  {"pid", process_},
                                  {"tid", track},
                                  {"ts", (start - origin_) * 1e6},
                                  {"dur", (end - start) * 1e6},
                                  {"args", std::move(details)}});
  }

  /// Each write leaves a whole document, whose end the next one overwrites. So a crash loses only
  /// the latest events.
  void write_out() {
    const std::size_t events = gathered_.size();
    gathered_ += fmt::format("\n],\"summary\":{}}}\n", to_text(summary()));
    gathered_.resize(std::max(gathered_.size(), size_ - std::min(size_, written_)), ' ');
    const std::string text = std::exchange(gathered_, {});
    const base::file_size_signal_guard guard;
    file_.write(written_, std::as_bytes(std::span(text)));
    size_ = written_ + text.size();
    written_ += events;
  }

  const std::string path_;
  const base::descriptor file_;
  const unsigned depth_ = base::fork_depth();
  const pid_t process_ = getpid();
  const double origin_ = trace_seconds();

  std::mutex mutex_;
  std::string gathered_;
  /// The bytes of the file up to its last event, and all of them.
  std::size_t written_ = 0;
  std::size_t size_ = 0;
  std::size_t tracks_ = 0;
  int threads_ = 0;
  std::array<totals, activity_names.size()> on_host_;
  std::map<std::string, device_totals> devices_;
  bool is_summed_up_ = false;
};

/// For where nothing can catch an error. The program's own work matters more than its trace.
void attempt(const auto& work) noexcept {
  try {
    work();
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "fusile: FUSILE_TRACE: events are lost: %s\n", problem.what());
  }
}

}  // namespace

bool is_tracing() { return trace_file::instance() != nullptr; }

double trace_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

host_span::host_span(activity kind, const char* name, std::string_view device, std::uint64_t bytes)
    : kind_(kind),
      name_(name),
      device_(device),
      bytes_(bytes),
      start_(is_tracing() ? trace_seconds() : -1) {}

host_span::~host_span() {
  if (start_ >= 0)
    attempt([&] { trace_file::instance()->add_span(kind_, name_, device_, bytes_, start_); });
}

std::string traced_step::name() const {
  return fmt::format("{}{}{}", label, label.empty() ? "" : ": ", fmt::join(operations, ", "));
}

void trace_steps(const std::string& device, double bandwidth, std::span<const traced_step> steps) {
  attempt([&] { trace_file::instance()->add_steps(device, bandwidth, steps); });
}

void print_trace_summary() noexcept {
  attempt([] {
    if (is_tracing()) trace_file::instance()->print_summary();
  });
}

}  // namespace fusile::runtime

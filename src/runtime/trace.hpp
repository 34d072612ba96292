#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The Chrome trace that FUSILE_TRACE asks for, and its summary. All is safe from any thread.
namespace fusile::runtime {

/// Throws if the file cannot be made. A forked child traces nothing.
bool is_tracing();

/// The host's clock, on which all events lie.
double trace_seconds();

enum class activity : std::uint8_t { compile, upload, download, wait };

/// Traces what the calling thread does while this lives. The texts must outlive it.
class host_span {
 public:
  host_span(activity kind, const char* name, std::string_view device = {}, std::uint64_t bytes = 0);
  host_span(const host_span&) = delete;
  host_span& operator=(const host_span&) = delete;
  ~host_span();

 private:
  activity kind_;
  const char* name_;
  std::string_view device_;
  std::uint64_t bytes_;
  /// Negative unless it is tracing.
  double start_;
};

/// A step that has run on a device.
struct traced_step {
  /// The labels, and then the operations.
  std::string name() const;

  /// All that its operations were recorded under, joined.
  std::string label;
  std::vector<std::string> operations;
  std::string summary;
  /// What it reads and writes, with each element counted once.
  std::uint64_t bytes = 0;
  double start = 0;
  double end = 0;
};

/// Adds steps, and brings the file up to date. `bandwidth` is in bytes a second, or 0 if unknown.
void trace_steps(const std::string& device, double bandwidth, std::span<const traced_step> steps);

/// Writes the totals so far to stderr, the first time only and if there is a trace.
void print_trace_summary() noexcept;

}  // namespace fusile::runtime

#include "loops/table.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <system_error>

#include <fmt/format.h>

#include "loops/programs.hpp"
#include "timing.hpp"

namespace bench {
namespace {

namespace fu = fusile;

struct loop_size {
  int turns;
  std::int64_t elements;
};

/// The host bounds the first, and memory or arithmetic the second.
constexpr std::array everyday_sizes{loop_size{2000, 1 << 10}, loop_size{200, 1 << 22}};
constexpr loop_size row_size{300, 1 << 12};

struct loop_figures {
  double cold_ms = 0;
  double warm_ms = 0;
  double tenfold_ms = 0;
  std::uint64_t kernels = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t digest = 0;
};

std::uint64_t digest_of(const fu::array& result) {
  std::string bytes(result.size() * size_of(result.dtype()), 0);
  result.copy_to(std::as_writable_bytes(std::span(bytes)), result.dtype());
  return std::hash<std::string>()(bytes);
}

loop_figures measure_here(const loop_program& program, const std::string& device, loop_size size,
                          bool has_evals, double seconds) {
  std::vector<fu::array> results;
  const auto run = [&](int turns) {
    return [&, turns] {
      results.clear();
      const fu::device where = device.empty() ? fu::default_device() : fu::device(device);
      results = program.run({where, turns, size.elements, has_evals});
      fu::eval(results);
      fu::synchronize();
    };
  };

  loop_figures figures{.cold_ms = milliseconds_of(run(size.turns))};
  figures.kernels = fu::counters().kernels_compiled;
  figures.peak_bytes = fu::counters().peak_bytes;
  figures.digest = digest_of(results.back());
  figures.warm_ms = median_milliseconds(run(size.turns), seconds);
  if (!has_evals && size.elements <= row_size.elements)
    figures.tenfold_ms = median_milliseconds(run(10 * size.turns), seconds);
  return figures;
}

void check(bool succeeded, const char* call) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), call);
}

/// In a new process whose kernel cache is empty, as are its driver's.
template <class Measure>
loop_figures measure_afresh(const Measure& measure) {
  std::string cache = std::filesystem::temp_directory_path() / "fusile-bench-XXXXXX";
  check(mkdtemp(cache.data()) != nullptr, "mkdtemp");
  void* const page = mmap(nullptr, sizeof(loop_figures), PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  check(page != MAP_FAILED, "mmap");
  const auto unmap = [](loop_figures* mapped) { munmap(mapped, sizeof(loop_figures)); };
  const std::unique_ptr<loop_figures, decltype(unmap)> shared(new (page) loop_figures, unmap);

  check(std::fflush(stdout) == 0, "fflush");
  const pid_t child = fork();
  check(child >= 0, "fork");
  if (child == 0) {
    // NOLINTBEGIN(concurrency-mt-unsafe): the child has one thread.
    for (const char* variable : {"FUSILE_CACHE_DIR", "CUDA_CACHE_PATH",
                                 "__GL_SHADER_DISK_CACHE_PATH", "MESA_SHADER_CACHE_DIR"}) {
      setenv(variable, cache.c_str(), 1);
    }
    // NOLINTEND(concurrency-mt-unsafe)
    try {
      *shared = measure();
      std::_Exit(0);
    } catch (const std::exception& failure) {
      fmt::print(stderr, "fusile-bench: {}\n", failure.what());
      std::_Exit(1);
    }
  }
  int status = 0;
  check(waitpid(child, &status, 0) == child, "waitpid");
  std::filesystem::remove_all(cache);
  if (status != 0) throw std::runtime_error("a loop failed");
  return *shared;
}

void print_cells(const std::vector<std::string>& cells, bool tsv) {
  if (tsv) return fmt::print("{}\n", fmt::join(cells, "\t"));
  fmt::print("{:<28}{:>10}\n", cells.front(), fmt::join(cells.begin() + 1, cells.end(), ""));
}

bool print_row(const loop_program& program, const std::string& device, loop_size size,
               const options& chosen) {
  const auto figures_of = [&](bool has_evals) {
    return measure_afresh(
        [&] { return measure_here(program, device, size, has_evals, chosen.seconds); });
  };
  const loop_figures plain = figures_of(false);
  const loop_figures expert = figures_of(true);
  const auto ratio = [](double a, double b) { return a == 0 ? "-" : fmt::format("{:.2f}", a / b); };
  print_cells(
      {program.name, device.empty() ? "default" : device, std::to_string(size.turns),
       std::to_string(size.elements), std::to_string(plain.kernels), std::to_string(expert.kernels),
       fmt::format("{:.0f}", plain.cold_ms), fmt::format("{:.0f}", expert.cold_ms),
       fmt::format("{:.2f}", plain.warm_ms), fmt::format("{:.2f}", expert.warm_ms),
       ratio(expert.warm_ms, plain.warm_ms),
       ratio(double(plain.peak_bytes), double(expert.peak_bytes)),
       ratio(plain.tenfold_ms, plain.warm_ms), plain.digest == expert.digest ? "ok" : "WRONG"},
      chosen.tsv);
  return plain.digest == expert.digest;
}

}  // namespace

bool print_loop_table(const options& chosen) {
  std::vector<std::pair<loop_program, loop_size>> rows;
  for (const loop_size size : everyday_sizes) {
    for (const loop_program& program : everyday_loops()) rows.emplace_back(program, size);
  }
  for (const loop_program& program : row_loops()) rows.emplace_back(program, row_size);
  const std::span filters = std::span(chosen.filters).subspan(1);
  std::erase_if(rows, [&](const auto& row) {
    const auto matches = [&](const std::string& part) {
      return row.first.name.find(part) != std::string::npos;
    };
    return !filters.empty() && std::ranges::none_of(filters, matches);
  });
  if (rows.empty())
    throw std::runtime_error("no loop has such a name; leave it out to see them all");

  print_cells({"loop", "device", "turns", "elements", "kernels", "eval_k", "cold_ms", "eval_cold",
               "ms", "eval_ms", "ratio", "memory", "tenfold", "check"},
              chosen.tsv);
  bool all_ok = true;
  for (const std::string& device :
       chosen.devices.empty() ? std::vector{std::string()} : chosen.devices) {
    for (const auto& [program, size] : rows)
      all_ok = print_row(program, device, size, chosen) && all_ok;
  }
  return all_ok;
}

}  // namespace bench

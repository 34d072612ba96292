#include "runtime/fourier_pass.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <complex>
#include <cstring>
#include <numbers>

#include "cpu/fourier_kernels.hpp"
#include "cpu/transpose.hpp"
#include "runtime/threads.hpp"

// A thread copies a *group* of as many lines as a vector has lanes into rows of its own, transforms
// them there, and copies them out a *batch* of frequencies at a time.
namespace fusile::cpu {
namespace {

using runtime::fourier_pass;

/// Blocks up to this size go through all their remaining stages while they are in the first cache.
constexpr std::int64_t cached_bytes = 32 << 10;

/// Rows of one line lie too far apart for the processor to foresee.
constexpr std::int64_t prefetch_rows = 12;

/// The elements that a thread takes at a time, and the fewest that are worth one.
constexpr std::int64_t task_elements = 1 << 16;

/// A butterfly of a larger radix would not fit the registers.
constexpr std::int64_t largest_radix = 8;

/// Whole numbers reduce the angle, so that quarter turns are exact.
std::complex<double> root_of_unity(std::int64_t exponent, std::int64_t order) {
  const long double angle = std::numbers::pi_v<long double> / 2 * (4 * exponent % order) / order;
  std::complex<double> root(static_cast<double>(std::cos(angle)),
                            static_cast<double>(-std::sin(angle)));
  for (std::int64_t turns = 4 * exponent / order; turns > 0; --turns)
    root = {root.imag(), -root.real()};
  return root;
}

template <class T>
struct compiled_pass {
  explicit compiled_pass(const job& work)
      : planned(work.planned),
        pass(fourier_pass::of(planned)),
        radices(runtime::balanced_factors(pass.length, largest_radix)),
        output(request_output(work, pass.type, pass.twiddles())) {
    for (const std::int64_t radix : radices)
      stages.push_back(request_stage(work, pass.type, static_cast<int>(radix)));

    const std::int64_t order = pass.length * pass.rest;
    for (std::int64_t k = 0; k < pass.length; ++k) {
      const std::complex<double> root = root_of_unity(k, pass.length);
      roots[0].push_back(static_cast<T>(root.real()));
      roots[1].push_back(static_cast<T>(root.imag()));
      positions.push_back(position_of(k));
    }
    if (!pass.twiddles()) return;
    fine_bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(order))) / 2;
    for (std::int64_t k = 0; k >> fine_bits == 0; ++k)
      fine_roots.push_back(root_of_unity(k, order));
    for (std::int64_t k = 0; k < order; k += std::ssize(fine_roots))
      coarse_roots.push_back(root_of_unity(k, order));
  }

  /// The stages reverse the digits of a frequency.
  std::uint32_t position_of(std::int64_t frequency) const {
    std::int64_t position = 0;
    for (const std::int64_t radix : radices) {
      position = position * radix + frequency % radix;
      frequency /= radix;
    }
    return static_cast<std::uint32_t>(position);
  }

  /// About the root of the length, which keeps both tables of twiddle factors short.
  std::int64_t batch_rows() const {
    return std::max<std::int64_t>(std::int64_t{1} << std::bit_width<std::uint64_t>(pass.length) / 2,
                                  lane_count);
  }

  /// The lines, a batch, its fine twiddle factors and its coarse one.
  std::int64_t rows_per_thread() const { return pass.length + 2 * batch_rows() + 1; }

  plan::step planned;
  fourier_pass pass;
  std::vector<std::int64_t> radices;
  module_ref output;
  std::vector<module_ref> stages;

  /// The parts of the roots of unity of the line's order, and where the stages leave each
  /// frequency.
  std::array<std::vector<T>, 2> roots;
  std::vector<std::uint32_t> positions;

  /// A twiddle factor is the product of one root for the low bits of its exponent, and one for the
  /// others.
  int fine_bits = 0;
  std::vector<std::complex<double>> fine_roots;
  std::vector<std::complex<double>> coarse_roots;
};

template <class T>
class group_runner {
 public:
  using row = std::array<std::array<T, lane_count>, 2>;

  group_runner(const compiled_pass<T>& compiled, const runtime::launch_arguments& arguments,
               row* room)
      : compiled_(compiled),
        pass_(compiled.pass),
        batch_rows_(compiled.batch_rows()),
        output_(compiled.output.template function<output_function>(fourier_function_name)),
        scale_(arguments.value(
            compiled.planned.template get<plan::library_call>()->arguments.front())),
        lines_(room),
        batch_(lines_ + pass_.length),
        fine_(batch_ + batch_rows_),
        coarse_(fine_ + batch_rows_) {
    for (const module_ref& stage : compiled.stages)
      stages_.push_back(stage.function<stage_function>(fourier_function_name));
    for (const int part : {0, 1}) {
      inputs_[part] =
          std::bit_cast<const T*>(arguments.address(compiled.planned.sources[part].buffer));
      outputs_[part] = std::bit_cast<T*>(arguments.address(compiled.planned.targets[part].buffer));
    }
  }

  void run(std::int64_t first_line) {
    first_line_ = first_line;
    lanes_ = std::min<std::int64_t>(lane_count, pass_.lines() - first_line);
    // Subnormal numbers in idle lanes would slow the others.
    if (lanes_ < lane_count) std::fill_n(lines_, pass_.length, row{});
    load();
    transform(lines_, pass_.length, 0);
    if (pass_.twiddles()) {
      for (std::int64_t lane = 0; lane < lane_count; ++lane)
        rest_coordinates_[lane] = (first_line + lane) / pass_.inner % pass_.rest;
      for (std::int64_t k = 0; k < std::min(batch_rows_, pass_.length); ++k)
        fill_twiddles(fine_[k], k);
    }
    for (std::int64_t first = 0; first < pass_.length; first += batch_rows_) {
      const std::int64_t count = std::min(batch_rows_, pass_.length - first);
      if (pass_.twiddles()) fill_twiddles(*coarse_, first);
      output_(lines_, &compiled_.positions[first], count, fine_, coarse_, scale_, batch_);
      store(first, count);
    }
  }

 private:
  static constexpr std::int64_t size = sizeof(T);

  /// Calls `copy(lane, count, start)` for each run of lanes whose lines lie side by side in an
  /// array that has `stride` elements between those of a line.
  void for_each_run(std::int64_t stride, const auto& copy) const {
    for (std::int64_t lane = 0; lane < lanes_;) {
      const std::int64_t line = first_line_ + lane;
      const std::int64_t count = std::min(lanes_ - lane, stride - line % stride);
      copy(lane, count, line / stride * stride * pass_.length + line % stride);
      lane += count;
    }
  }

  static void copy_lanes(T* to, const T* from, std::int64_t count) {
    if (count == lane_count) {
      std::memcpy(to, from, lane_count * size);
    } else {
      std::copy_n(from, count, to);
    }
  }

  void load() {
    const std::int64_t stride = pass_.rest * pass_.inner;
    if (stride == 1) {
      for (const int part : {0, 1}) {
        transpose({reinterpret_cast<const std::byte*>(inputs_[part] + first_line_ * pass_.length),
                   pass_.length * size},
                  {reinterpret_cast<std::byte*>(&lines_[0][part]), sizeof(row)}, lanes_,
                  pass_.length, size);
      }
      return;
    }
    for_each_run(stride, [&](std::int64_t lane, std::int64_t count, std::int64_t start) {
      for (std::int64_t k = 0; k < pass_.length; ++k) {
        for (const int part : {0, 1}) {
          const T* line = inputs_[part] + start;
          __builtin_prefetch(line + std::min(k + prefetch_rows, pass_.length - 1) * stride);
          copy_lanes(&lines_[k][part][lane], line + k * stride, count);
        }
      }
    });
  }

  void store(std::int64_t first, std::int64_t rows) {
    if (pass_.inner == 1) {
      for (const int part : {0, 1}) {
        transpose(
            {reinterpret_cast<const std::byte*>(&batch_[0][part]), sizeof(row)},
            {reinterpret_cast<std::byte*>(outputs_[part] + first_line_ * pass_.length + first),
             pass_.length * size},
            rows, lanes_, size);
      }
      return;
    }
    for_each_run(pass_.inner, [&](std::int64_t lane, std::int64_t count, std::int64_t start) {
      for (std::int64_t k = first; k < first + rows; ++k) {
        for (const int part : {0, 1}) {
          T* line = outputs_[part] + start;
          __builtin_prefetch(line + std::min(k + prefetch_rows, pass_.length - 1) * pass_.inner,
                             /*for writing*/ 1);
          copy_lanes(line + k * pass_.inner, &batch_[k - first][part][lane], count);
        }
      }
    });
  }

  void transform(row* block, std::int64_t count, std::size_t stage) const {
    for (std::int64_t span = count; stage < stages_.size(); ++stage) {
      stages_[stage](block, count, span, compiled_.roots[0].data(), compiled_.roots[1].data(),
                     pass_.length / span);
      span /= compiled_.radices[stage];
      if (count * std::int64_t{sizeof(row)} <= cached_bytes) continue;
      for (std::int64_t first = 0; first < count; first += span)
        transform(block + first, span, stage + 1);
      return;
    }
  }

  /// The factor of frequency `k` in each lane.
  void fill_twiddles(row& factors, std::int64_t k) const {
    for (std::int64_t lane = 0; lane < lane_count; ++lane) {
      const std::int64_t exponent = rest_coordinates_[lane] * k;
      const std::complex<double> a =
          compiled_.fine_roots[exponent & (compiled_.fine_roots.size() - 1)];
      const std::complex<double> b = compiled_.coarse_roots[exponent >> compiled_.fine_bits];
      factors[0][lane] = static_cast<T>(a.real() * b.real() - a.imag() * b.imag());
      factors[1][lane] = static_cast<T>(a.real() * b.imag() + a.imag() * b.real());
    }
  }

  const compiled_pass<T>& compiled_;
  fourier_pass pass_;
  std::int64_t batch_rows_;
  std::vector<stage_function> stages_;
  output_function output_;
  std::uint64_t scale_;
  std::array<const T*, 2> inputs_{};
  std::array<T*, 2> outputs_{};

  row* lines_;
  row* batch_;
  row* fine_;
  row* coarse_;

  std::int64_t first_line_ = 0;
  std::int64_t lanes_ = 0;
  std::array<std::int64_t, lane_count> rest_coordinates_{};
};

template <class T>
step_runner prepare_as(const job& work) {
  using row = typename group_runner<T>::row;
  auto compiled = std::make_shared<const compiled_pass<T>>(work);
  const std::int64_t lines = compiled->pass.lines();
  const std::int64_t task_lines =
      lane_count * std::max<std::int64_t>(task_elements / lane_count / compiled->pass.length, 1);
  const std::int64_t threads = std::min(runtime::thread_count(), (lines - 1) / task_lines + 1);
  work.prepared.add_scratch(threads * compiled->rows_per_thread() * sizeof(row));

  return [=](const runtime::launch_arguments& arguments) {
    std::atomic<std::int64_t> next = 0;
    runtime::for_each_block(threads, 1, [&](std::int64_t thread) {
      group_runner<T> groups(
          *compiled, arguments,
          elements_at<row>(arguments.scratch.front()) + thread * compiled->rows_per_thread());
      for (std::int64_t first = next.fetch_add(task_lines); first < lines;
           first = next.fetch_add(task_lines)) {
        for (std::int64_t line = first; line < std::min(first + task_lines, lines);
             line += lane_count)
          groups.run(line);
      }
    });
  };
}

}  // namespace

step_runner prepare_fourier_pass(const job& work) {
  return work.planned.sources.front().type == f32 ? prepare_as<float>(work)
                                                  : prepare_as<double>(work);
}

}  // namespace fusile::cpu

#include <algorithm>
#include <climits>
#include <cmath>
#include <complex>

#include "base/fail.hpp"
#include "cpu/job.hpp"
#include "cpu/lapack.hpp"
#include "cpu/openblas.hpp"
#include "cpu/transpose.hpp"
#include "runtime/threads.hpp"

// LAPACK's own threads would make the bits depend on their number. So it only ever runs on one, and
// ours share out the matrices of a batch, or the blocks of columns of a large matrix.
namespace fusile::cpu {
namespace {

using graph::routine;

constexpr int block_columns = 256;

/// Each reflector of a block costs as many more operations as the block is wide.
constexpr int reflector_columns = 128;

/// The elements of the small matrices that a thread takes at a time.
constexpr std::int64_t task_elements = 1 << 12;

int blocks_in(int length, int block) { return (length + block - 1) / block; }

/// Memory for LAPACK to work in. Where it lies in a cache line could change the order of a sum.
template <class T>
class workspace {
 public:
  explicit workspace(std::size_t count) : lines_(count * sizeof(T) / cache_line + 1) {}
  T* data() { return reinterpret_cast<T*>(lines_.data()); }

 private:
  struct alignas(cache_line) line {
    std::array<std::byte, cache_line> bytes;
  };
  std::vector<line> lines_;
};

/// A length of workspace as LAPACK's integer. One that it gave as a float may have been rounded
/// down.
int workspace_length(double asked) {
  const double length = std::ceil(asked * (1 + 0x1p-22));
  if (length > INT_MAX) fail("the matrix is too large for LAPACK's 32-bit workspace");
  return static_cast<int>(length);
}

template <class T>
struct column_major {
  T* at(int row, int column) const { return first + row + std::int64_t{column} * rows; }
  std::int64_t elements() const { return std::int64_t{rows} * columns; }

  T* first;
  int rows;
  int columns;
};

/// The work on one matrix of a batch.
template <class T>
class factoriser {
 public:
  factoriser(const plan::step& planned, const runtime::launch_arguments& arguments,
             std::int64_t number, bool has_threads)
      : planned_(planned), arguments_(arguments), number_(number), has_threads_(has_threads) {}

  void run(routine name) const {
    switch (name) {
      case routine::cholesky: return cholesky(copied_to(output(0).first, input(0)));
      case routine::lu: return lu(copied_to(output(0).first, input(0)));
      case routine::triangular_solve:
        return triangular_solve(input(0), copied_to(output(0).first, input(1)));
      case routine::qr: return qr(copied_to(output(0).first, input(0)), output(1));
      default: break;
    }
    workspace<T> room(input(0).elements());
    const matrix a = copied_to(room.data(), input(0));
    *list<int>(1) = name == routine::eigh ? eigh(a) : svd(a);
  }

 private:
  using matrix = column_major<T>;
  using real_type = decltype(std::real(T()));
  static constexpr const char* adjoint = complex_number<T> ? "C" : "T";

  /// This matrix's share of a buffer.
  template <class Element>
  Element* part_of(const plan::buffer_ref& buffer) const {
    const std::uint64_t bytes = buffer.elements() / planned_.lengths[0] * size_of(buffer.type);
    return std::bit_cast<Element*>(arguments_.address(buffer) + number_ * bytes);
  }

  matrix as_matrix(const plan::buffer_ref& buffer, const shape& lengths) const {
    return {part_of<T>(buffer), static_cast<int>(lengths[2]), static_cast<int>(lengths[1])};
  }

  const plan::library_call& called() const { return *planned_.get<plan::library_call>(); }
  matrix input(std::size_t i) const {
    return as_matrix(planned_.sources[i].buffer, called().source_lengths[i]);
  }
  matrix output(std::size_t i) const {
    return as_matrix(planned_.targets[i].buffer, planned_.targets[i].buffer.lengths);
  }
  bool has_vectors() const { return planned_.targets.size() > 2; }

  template <class Element>
  Element* list(std::size_t output) const {
    return part_of<Element>(planned_.targets[output].buffer);
  }

  matrix copied_to(T* place, const matrix& from) const {
    if (has_threads_) {
      runtime::copy_on_threads(reinterpret_cast<std::byte*>(place),
                               std::as_bytes(std::span(from.first, from.elements())));
    } else {
      std::copy_n(from.first, from.elements(), place);
    }
    return {place, from.rows, from.columns};
  }

  void for_each(int count, const auto& work) const {
    if (has_threads_)
      return for_each_with_openblas(count, [&](std::int64_t i) { work(static_cast<int>(i)); });
    for (int i = 0; i < count; ++i) work(i);
  }

  /// A right-looking factorisation of a matrix with no more columns than `end` to eliminate.
  /// `factor(first, width)` takes a panel, and `update(first, width, column, count)` applies it to
  /// later columns. The thread that updates the next panel goes on to factor it.
  void by_panels(int end, int columns, int block, const auto& factor, const auto& update) const {
    for_each(1, [&](int /*only*/) { factor(0, std::min(block, end)); });
    for (int first = 0; first < end; first += block) {
      const int next = std::min(first + block, end);
      for_each(blocks_in(columns - next, block), [&](int i) {
        const int column = next + i * block;
        update(first, next - first, column, std::min(block, columns - column));
        if (i == 0 && next < end) factor(next, std::min(block, end - next));
      });
    }
  }

  void cholesky(const matrix& a) const {
    const int n = a.rows;
    for (int first = 0; first < n; first += block_columns) {
      const int width = std::min(block_columns, n - first);
      const int next = first + width;
      int failed = 0;
      for_each(1, [&](int /*only*/) { lapack_.potrf("U", width, a.at(first, first), n, &failed); });
      *list<int>(1) = failed > 0 ? first + failed : 0;
      if (failed > 0) return;
      // The last blocks have the most to update, so they start first.
      const int blocks = blocks_in(n - next, block_columns);
      const auto for_each_later_block = [&](const auto& work) {
        for_each(blocks, [&](int i) {
          const int column = next + (blocks - 1 - i) * block_columns;
          work(column, std::min(block_columns, n - column));
        });
      };
      for_each_later_block([&](int column, int count) {
        lapack_.trsm("L", "U", adjoint, "N", width, count, T(1), a.at(first, first), n,
                     a.at(first, column), n);
      });
      for_each_later_block([&](int column, int count) {
        lapack_.gemm(adjoint, "N", column - next, count, width, T(-1), a.at(first, next), n,
                     a.at(first, column), n, T(1), a.at(next, column), n);
        lapack_.herk("U", adjoint, count, width, real_type(-1), a.at(first, column), n,
                     real_type(1), a.at(column, column), n);
      });
    }
  }

  void lu(const matrix& a) const {
    const int n = a.rows;
    // As LAPACK counts them, from 1.
    int* swaps = list<int>(1);
    const auto factor = [&](int first, int width) {
      int zero_pivot = 0;
      lapack_.getrf(n - first, width, a.at(first, first), n, &swaps[first], &zero_pivot);
      for (int row = first; row < first + width; ++row) swaps[row] += first;
    };
    by_panels(n, n, block_columns, factor, [&](int first, int width, int column, int count) {
      const int next = first + width;
      lapack_.laswp(count, a.at(0, column), n, first + 1, next, swaps, 1);
      lapack_.trsm("L", "L", "N", "U", width, count, T(1), a.at(first, first), n,
                   a.at(first, column), n);
      lapack_.gemm("N", "N", n - next, count, width, T(-1), a.at(next, first), n,
                   a.at(first, column), n, T(1), a.at(next, column), n);
    });
    for_each(blocks_in(n, block_columns) - 1, [&](int i) {
      lapack_.laswp(block_columns, a.at(0, i * block_columns), n, (i + 1) * block_columns + 1, n,
                    swaps, 1);
    });
  }

  void triangular_solve(const matrix& triangle, const matrix& sides) const {
    const auto is_set = [&](std::size_t flag) {
      return arguments_.value(called().arguments[flag]) != 0;
    };
    for_each(blocks_in(sides.columns, block_columns), [&](int i) {
      const int column = i * block_columns;
      lapack_.trsm("L", is_set(0) ? "U" : "L", "N", is_set(1) ? "U" : "N", sides.rows,
                   std::min(block_columns, sides.columns - column), T(1), triangle.first,
                   sides.rows, sides.at(0, column), sides.rows);
    });
  }

  void qr(const matrix& a, const matrix& q) const {
    const int m = a.rows;
    const int end = std::min(m, a.columns);
    const int block = std::min(reflector_columns, end);
    // The triangle T of each panel, whose reflectors multiply to I - V T V^H.
    workspace<T> room(std::size_t{1} * block * end);
    const matrix triangles{room.data(), block, end};
    const auto reflect = [&](const char* form, int first, int width, T* columns, int count) {
      workspace<T> work(std::size_t{1} * count * width);
      lapack_.larfb("L", form, "F", "C", m - first, count, width, a.at(first, first), m,
                    triangles.at(0, first), block, columns + first, m, work.data(), count);
    };
    const auto factor = [&](int first, int width) {
      workspace<T> work(std::size_t{1} * width * width);
      int unused = 0;
      lapack_.geqrt(m - first, width, width, a.at(first, first), m, triangles.at(0, first), block,
                    work.data(), &unused);
    };
    by_panels(end, a.columns, reflector_columns, factor,
              [&](int first, int width, int column, int count) {
                reflect(adjoint, first, width, a.at(0, column), count);
              });

    // A block of the identity needs only the panels up to its own.
    const int blocks = blocks_in(q.columns, reflector_columns);
    for_each(blocks, [&](int i) {
      const int column = (blocks - 1 - i) * reflector_columns;
      const int count = std::min(reflector_columns, q.columns - column);
      std::fill(q.at(0, column), q.at(0, column + count), T(0));
      for (int k = column; k < column + count; ++k) *q.at(k, k) = 1;
      for (int first = std::min(column, end - 1) / block * block; first >= 0; first -= block) {
        reflect("N", first, std::min(block, end - first), q.at(0, column), count);
      }
    });
  }

  // These two give LAPACK's info. Each asks LAPACK for the length of its workspace, and
  // then calls it again.

  int eigh(const matrix& a) const {
    const int n = a.rows;
    const int integer_count = has_vectors() ? 5 * n + 3 : 1;
    const int real_count =
        complex_number<T> ? workspace_length(has_vectors() ? 2.0 * n * n + integer_count : n) : 0;
    workspace<int> integers(integer_count);
    workspace<real_type> reals(real_count);
    const int info = with_workspace([&](T* work, int length, int* failed) {
      const auto call = [&](auto... real_workspace) {
        lapack_.heevd(has_vectors() ? "V" : "N", "L", n, a.first, n, list<real_type>(0), work,
                      length, real_workspace..., integers.data(), integer_count, failed);
      };
      return complex_number<T> ? call(reals.data(), real_count) : call();
    });
    if (has_vectors()) copied_to(output(2).first, a);
    return info;
  }

  int svd(const matrix& a) const {
    const auto [shorter, longer] = std::minmax<double>({1.0 * a.rows, 1.0 * a.columns});
    const matrix u = has_vectors() ? output(2) : matrix{nullptr, 1, 1};
    const matrix vh = has_vectors() ? output(3) : u;
    const char* wanted = !has_vectors() ? "N" : (u.columns == vh.rows ? "S" : "A");
    const double real_count =
        shorter * (has_vectors() ? std::max(5 * shorter + 5, 2 * (longer + shorter) + 1) : 7);
    workspace<int> integers(workspace_length(8 * shorter));
    workspace<real_type> reals(complex_number<T> ? workspace_length(real_count) : 0);
    // Its own estimate overflows before it could be checked.
    workspace_length(has_vectors() ? 5 * shorter * shorter : 0);
    return with_workspace([&](T* work, int length, int* failed) {
      const auto call = [&](auto... real_workspace) {
        lapack_.gesdd(wanted, a.rows, a.columns, a.first, a.rows, list<real_type>(0), u.first,
                      u.rows, vh.first, vh.rows, work, length, real_workspace..., integers.data(),
                      failed);
      };
      return complex_number<T> ? call(reals.data()) : call();
    });
  }

  int with_workspace(const auto& call) const {
    int failed = 0;
    for_each(1, [&](int /*only*/) {
      T asked{};
      call(&asked, -1, &failed);
      const int length = workspace_length(std::real(asked));
      call(workspace<T>(length).data(), length, &failed);
    });
    return failed;
  }

  const lapack_routines& lapack_ = lapack(dtype_of<T>);
  const plan::step& planned_;
  const runtime::launch_arguments& arguments_;
  std::int64_t number_;
  bool has_threads_;
};

template <class T>
void factorise_batch(const plan::step& planned, const runtime::launch_arguments& arguments) {
  const plan::library_call& called = *planned.get<plan::library_call>();
  const shape& lengths = called.source_lengths.back();
  const std::int64_t count = lengths[0];
  // Both ways make the same calls, so the number of threads may choose.
  const bool has_blocks =
      called.name != routine::eigh && called.name != routine::svd && lengths[1] > block_columns;
  if (count == 1 || (has_blocks && count < runtime::thread_count())) {
    for (std::int64_t number = 0; number < count; ++number)
      factoriser<T>(planned, arguments, number, true).run(called.name);
    return;
  }
  const std::int64_t per_task =
      std::max<std::int64_t>(task_elements / (lengths[1] * lengths[2]), 1);
  for_each_with_openblas((count - 1) / per_task + 1, [&](std::int64_t task) {
    for (std::int64_t number = task * per_task; number < std::min((task + 1) * per_task, count);
         ++number) {
      factoriser<T>(planned, arguments, number, false).run(called.name);
    }
  });
}

}  // namespace

step_runner prepare_factorisation(const job& work) {
  const bool is_single = work.planned.sources.front().type == f32;
  const auto of_real = is_single ? factorise_batch<float> : factorise_batch<double>;
  const auto of_complex =
      is_single ? factorise_batch<std::complex<float>> : factorise_batch<std::complex<double>>;
  const auto run =
      work.planned.get<plan::library_call>()->source_lengths.front()[3] == 1 ? of_real : of_complex;
  return [run, planned = work.planned](const runtime::launch_arguments& arguments) {
    run(planned, arguments);
  };
}

}  // namespace fusile::cpu

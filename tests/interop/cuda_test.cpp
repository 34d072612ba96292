#include <bit>
#include <fusile/cuda.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

#include "checks.hpp"
#include "user_cuda.hpp"

namespace fusile_test {
namespace {

using testing::Each;
using testing::ElementsAre;

constexpr int count = 100'003;

std::vector<int> counting(int length, int first = 0) {
  std::vector<int> numbers(length);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

bool has_cuda() { return std::ranges::count(fu::devices(), "cuda0", &fu::device::id) > 0; }

TEST(AnyMachine, LendingNeedsACudaDeviceAndLeavesTheElements) {
  fu::array x = fu::asarray({1, 2}, fu::device("cpu"));
  EXPECT_ERROR(fu::cuda::lend(x), "cuda::lend: ", "on cpu", "cuda0");
  EXPECT_TRUE(holds(x, {1, 2}));
  fu::device_vector<int> v({1, 2}, fu::device("cpu"));
  EXPECT_ERROR(fu::cuda::lend(v), "cuda::lend: ", "on cpu");
  EXPECT_THAT(v.to_vector(), ElementsAre(1, 2));
}

TEST(AnyMachine, WrappingRefusesHostMemoryAndReleasesNothing) {
  std::vector<int> host(4);
  const auto release = [] { ADD_FAILURE() << "released"; };
  EXPECT_ERROR(fu::cuda::wrap(host.data(), 4, fu::i32, nullptr, release), "cuda::wrap: ");
  EXPECT_ERROR(fu::cuda::wrap(reinterpret_cast<char*>(host.data()) + 1, 2, fu::i32),
               "not a multiple of 4");
  EXPECT_ERROR(fu::cuda::wrap(host.data(), -1, fu::i32), "negative length");
}

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_cuda()) GTEST_SKIP() << "there is no CUDA device; `fusile devices` says why";
    fu::set_default_device(fu::device("cuda0"));
    stream.emplace();
    memory = allocate_ints(count);
    stream->write(memory, counting(count));
  }

  void TearDown() override {
    if (memory != nullptr) free_memory(memory);
  }

  fu::array wrapped() const { return fu::cuda::wrap(memory, count, fu::i32, *stream); }

  /// A 0-d zero that holds up Fusile's later work. Destroying it would wait.
  fu::array stalled_zero() const {
    const user_stream other;
    other.stall();
    return fu::cuda::wrap(memory, {}, fu::i32, other);
  }

  std::optional<user_stream> stream;
  int* memory = nullptr;
};

TEST_F(Cuda, WrapTakesNoMemoryAndLaunchesNothing) {
  fu::array x;
  const cost spent = cost_of([&] { x = wrapped(); });
  EXPECT_EQ(spent.launches + spent.extra_bytes, 0U);
  EXPECT_EQ(x.device().id(), "cuda0");
  EXPECT_EQ(x.to_vector<int>(), counting(count));
}

TEST_F(Cuda, WrapWaitsForTheStream) {
  // Loading a kernel may itself wait for the stream, so that comes first.
  EXPECT_EQ(min(wrapped()).item<int>(), 0);
  stream->stall();
  stream->fill(memory, count, 7);
  EXPECT_EQ(min(wrapped()).item<int>(), 7);
}

TEST_F(Cuda, WrapStartsAtAnyElement) {
  for (const int skipped : {1, 4, 19}) {
    const int length = count - skipped;
    const fu::array x = fu::cuda::wrap(memory + skipped, length, fu::i32, *stream);
    EXPECT_EQ((x + 1).to_vector<int>(), counting(length, skipped + 1));
    EXPECT_EQ(min(x).item<int>(), skipped);
    EXPECT_EQ(flip(sort(x, 0, true)).to_vector<int>(), counting(length, skipped));
    EXPECT_EQ(cumulative_sum(x).slice({1}).item<int>(), 2 * skipped + 1);
  }
  const char* bytes = reinterpret_cast<const char*>(memory);
  EXPECT_TRUE(holds(fu::cuda::wrap(bytes + 3, {2, 3}, fu::u8, *stream) * 2, {0, 2, 0, 0, 0, 4}));
}

TEST_F(Cuda, WrapTakesComplexNumbersAsPairs) {
  std::vector<int> bits;
  for (const float part : {1.F, 2.F, 3.F, -4.F}) bits.push_back(std::bit_cast<int>(part));
  stream->write(memory, bits);
  const fu::array z = fu::cuda::wrap(memory, 2, fu::c64, *stream);
  EXPECT_TRUE(holds(fu::real(z), {1.F, 3.F}));
  EXPECT_TRUE(holds(fu::imag(z * z), {4.F, -24.F}));
}

TEST_F(Cuda, WrappedMemoryIsNeverWritten) {
  fu::array x = wrapped();
  x += 1;
  EXPECT_EQ(x.to_vector<int>(), counting(count, 1));
  fu::device_vector<int> v(wrapped());
  v[1] = -1;
  fu::sort(v.begin(), v.end());
  EXPECT_EQ(std::as_const(v)[0], -1);
  EXPECT_EQ(stream->read(memory, count), counting(count));
}

TEST_F(Cuda, ReleaseComesOnceAfterTheLastKernel) {
  eval(wrapped() + stalled_zero());
  const fu::array zero = stalled_zero();
  int releases = 0;
  const fu::array sum = zero + fu::cuda::wrap(memory, count, fu::i32, *stream, [&] {
                          ++releases;
                          stream->fill(memory, count, -1);
                        });
  EXPECT_EQ(releases, 0);
  EXPECT_EQ(sum.to_vector<int>(), counting(count));
  EXPECT_EQ(releases, 1);
  EXPECT_THAT(stream->read(memory, count), Each(-1));
}

TEST_F(Cuda, WrapTakesManagedAndPooledMemoryAndOutlivesItsStream) {
  void* managed = nullptr;
  void* pooled = nullptr;
  std::vector<void*> freed;
  {
    std::vector<fu::array> arrays;
    const user_stream brief;
    call_cuda("cuMemAllocManaged", &managed, std::size_t{40}, /*attach globally*/ 1U);
    call_cuda("cuMemAllocAsync", &pooled, std::size_t{40}, static_cast<CUstream_st*>(brief));
    for (void* first : {managed, pooled}) {
      brief.fill(first, 10, 3);
      arrays.push_back(fu::cuda::wrap(first, 10, fu::i32, brief, [&](void* pointer) {
        free_memory(pointer);
        freed.push_back(pointer);
      }));
    }
    EXPECT_EQ(sum(arrays[0] * arrays[1]).item<int>(), 90);
  }
  EXPECT_THAT(freed, testing::UnorderedElementsAre(managed, pooled));
}

TEST_F(Cuda, WrapWorksOnAThreadWithNoContext) {
  int greatest = 0;
  std::jthread([&] { greatest = max(fu::cuda::wrap(memory, count, fu::i32)).item<int>(); }).join();
  EXPECT_EQ(greatest, count - 1);
}

TEST_F(Cuda, WrapChecksThePointer) {
  const std::vector<int> host(4);
  EXPECT_ERROR(fu::cuda::wrap(host.data(), 4, fu::i32), "not in a CUDA device's", "asarray");
  EXPECT_ERROR(fu::cuda::wrap(nullptr, 4, fu::i32), "cuda::wrap: ");
  EXPECT_ERROR(fu::cuda::wrap(memory, {count, 100}, fu::i32), "(100003, 100)", "allocation ends");
  bool is_released = false;
  const fu::array none =
      fu::cuda::wrap(nullptr, {0, 3}, fu::f32, nullptr, [&] { is_released = true; });
  EXPECT_EQ(none.shape(), fu::shape({0, 3}));
  EXPECT_TRUE(is_released);
}

TEST_F(Cuda, TheStreamWaitsForALoanedResult) {
  eval(fu::arange(count, fu::i32) + stalled_zero());
  const fu::array zero = stalled_zero();
  fu::array x = fu::arange(5, count + 5, fu::i32) + zero;
  const auto loan = fu::cuda::lend(x, *stream);
  EXPECT_EQ(stream->read(loan.data(), count), counting(count, 5));
}

TEST_F(Cuda, LaterWorkWaitsForTheLoan) {
  fu::array x = fu::asarray(counting(count));
  EXPECT_EQ(min(x).item<int>(), 0);
  {
    const auto loan = fu::cuda::lend(x, *stream);
    stream->stall();
    stream->fill(loan.data<int>(), count, 9);
    EXPECT_ERROR(loan.data<float>(), "i32, not f32");
    EXPECT_ERROR(min(x).item<int>(), "item: ", "end the loan first");
  }
  EXPECT_EQ(min(x).item<int>(), 9);
}

TEST_F(Cuda, ALoanOfOneNumberIsReadAfresh) {
  fu::array greatest = max(fu::asarray({1, 5, 2}));
  EXPECT_EQ(greatest.item<int>(), 5);
  stream->fill(fu::cuda::lend(greatest, *stream).data(), 1, 6);
  EXPECT_EQ(greatest.item<int>(), 6);
}

TEST_F(Cuda, ALoanOfWrappedMemoryIsThatMemoryUnlessAResultIsPending) {
  fu::array x = wrapped();
  EXPECT_EQ(fu::cuda::lend(x, *stream).data(), memory);
  const fu::array pending = x + 1;
  stream->fill(fu::cuda::lend(x, *stream).data(), count, 4);
  EXPECT_EQ(pending.to_vector<int>(), counting(count, 1));
  EXPECT_THAT(x.to_vector<int>(), Each(4));
}

TEST_F(Cuda, ALoanOfAVectorSeesItsWritesAndDropsItsPages) {
  fu::device_vector<int> v = counting(3);
  const auto second = v.cbegin() + 1;
  EXPECT_EQ(*second, 1);
  v[2] = 20;
  const int* address = nullptr;
  {
    auto first = fu::cuda::lend(v, *stream);
    const auto moved = std::move(first);
    address = moved.data();
    EXPECT_THAT(stream->read(address, 3), ElementsAre(0, 1, 20));
    stream->fill(moved.data() + 1, 1, 10);
  }
  EXPECT_EQ(*second, 10);
  EXPECT_EQ(fu::cuda::lend(v, *stream).data(), address);

  fu::device_vector<int> empty;
  EXPECT_EQ(fu::cuda::lend(empty, *stream).data(), nullptr);
}

}  // namespace
}  // namespace fusile_test

#include <algorithm>
#include <cstring>
#include <deque>
#include <random>
#include <vector>

#include <gmock/gmock.h>

#include "gpu/transfers.hpp"

namespace fusile::gpu {
namespace {

class plain_memory final : public runtime::allocation {
 public:
  plain_memory(std::size_t bytes, bool is_mapped) : bytes_(bytes), is_mapped_(is_mapped) {}

  std::uint64_t address() const override { return reinterpret_cast<std::uint64_t>(bytes_.data()); }
  std::byte* mapped() const override { return is_mapped_ ? bytes_.data() : nullptr; }

 private:
  mutable std::vector<std::byte> bytes_;
  bool is_mapped_;
};

/// Makes each copy either at once or as late as it may. Between them, the two find any staging
/// memory that is reused too soon.
class fake_queue final : public copy_queue {
 public:
  fake_queue(bool is_late, int& copies) : is_late_(is_late), copies_(copies) {}

  void start(std::size_t slot, runtime::location to, runtime::location from,
             std::size_t bytes) override {
    EXPECT_EQ(std::ranges::count(waiting_, slot, &copy::slot), 0);
    waiting_.push_back({slot, to.address(), from.address(), bytes});
    ++copies_;
    if (!is_late_) wait_for(slot);
  }

  void wait_for(std::size_t slot) override {
    for (; std::ranges::count(waiting_, slot, &copy::slot) > 0; waiting_.pop_front()) {
      const copy& next = waiting_.front();
      std::memcpy(std::bit_cast<void*>(next.to), std::bit_cast<void*>(next.from), next.bytes);
    }
  }

 private:
  struct copy {
    std::size_t slot;
    std::uint64_t to;
    std::uint64_t from;
    std::size_t bytes;
  };

  bool is_late_;
  int& copies_;
  std::deque<copy> waiting_;
};

transfers over_fake_queues(bool is_late, int& copies) {
  return {std::make_unique<fake_queue>(is_late, copies),
          std::make_unique<fake_queue>(is_late, copies),
          [](std::size_t bytes) { return std::make_unique<plain_memory>(bytes, true); }};
}

TEST(Transfers, KeepsTransfersOfMixedSizesInOrder) {
  constexpr std::size_t slot = staging_slot_bytes;
  constexpr std::size_t total = staging_bytes + 3 * slot;
  constexpr auto sizes = std::to_array<std::size_t>(
      {0, 1, 100, slot / 2 + 1, slot - 1, slot, slot + 1, staging_bytes, total - slot + 5});

  std::mt19937_64 random(1);
  std::vector<std::uint64_t> noise(total / sizeof(std::uint64_t));
  std::ranges::generate(noise, std::ref(random));

  for (const bool is_late : {false, true}) {
    int copies = 0;
    transfers link = over_fake_queues(is_late, copies);
    const plain_memory device(total, false);
    std::vector<std::byte> expected(total);
    std::vector<std::byte> received(total);
    for (int turn = 0; turn < 60; ++turn) {
      const std::size_t size = sizes[random() % sizes.size()];
      const runtime::location place{&device, random() % (total - size)};
      if (turn % 3 != 2) {
        const auto sent = std::as_bytes(std::span(noise)).subspan(random() % (total - size), size);
        link.upload(place, sent);
        std::memcpy(&expected[place.offset], sent.data(), size);
      } else {
        link.download(place, std::span(received).first(size));
        ASSERT_EQ(std::memcmp(received.data(), &expected[place.offset], size), 0) << turn;
      }
    }
  }
}

TEST(Transfers, StagesNeitherPinnedNorMappedMemory) {
  int copies = 0;
  transfers link = over_fake_queues(/*is_late=*/true, copies);
  const std::shared_ptr<std::byte> owner = link.allocate_pinned(staging_bytes);
  const std::span pinned(owner.get(), staging_bytes);
  const plain_memory device(staging_bytes, false);
  pinned.back() = std::byte{7};
  link.upload({&device}, pinned.subspan(1));
  link.download({&device}, pinned.first(staging_bytes - 1));
  EXPECT_EQ(pinned[staging_bytes - 2], std::byte{7});
  EXPECT_EQ(copies, 2);

  const plain_memory shared(staging_bytes, true);
  link.upload({&shared}, pinned);
  EXPECT_EQ(shared.mapped()[staging_bytes - 1], std::byte{7});
  EXPECT_EQ(copies, 2);
}

}  // namespace
}  // namespace fusile::gpu

#include "dry_device.hpp"

#include <gtest/gtest.h>

#include <list>

#include "runtime/device.hpp"

namespace fusile_test {
namespace {

namespace runtime = fusile::runtime;

class dry_allocation final : public runtime::allocation {
 public:
  dry_allocation(std::uint64_t address, std::uint64_t bytes, std::uint64_t& total)
      : address_(address), bytes_(bytes), total_(total) {
    total_ += bytes_;
  }
  ~dry_allocation() override { total_ -= bytes_; }

  std::uint64_t address() const override { return address_; }

 private:
  std::uint64_t address_;
  std::uint64_t bytes_;
  std::uint64_t& total_;
};

}  // namespace

std::unique_ptr<runtime::allocation> dry_driver::allocate(std::uint64_t bytes) {
  if (bytes > room_ - allocated_) return nullptr;
  next_address_ += bytes;
  return std::make_unique<dry_allocation>(next_address_ - bytes, bytes, allocated_);
}

std::unique_ptr<runtime::kernel> dry_driver::load(std::span<const std::byte> /*binary*/) {
  return std::make_unique<runtime::kernel>();
}

void dry_driver::launch(const runtime::kernel& /*code*/, std::uint64_t groups,
                        std::span<const std::uint64_t> parameters) {
  EXPECT_GT(groups, 0U);
  EXPECT_LE(parameters.size(), fusile::gpu::max_launch_words);
}

fusile::device dry_device(std::unique_ptr<dry_driver> driver) {
  static std::list<runtime::device> devices;
  const std::size_t held_bytes = driver->traits().held_bytes();
  const auto waiting = std::make_shared<std::unique_ptr<dry_driver>>(std::move(driver));
  return fusile::device(devices.emplace_back(runtime::found_device{
      .id = "dry",
      .name = "no hardware",
      .memory = 1ULL << 40,
      .held_matrix_bytes = held_bytes,
      .open = [waiting] { return fusile::gpu::make_engine(std::move(*waiting)); }}));
}

}  // namespace fusile_test

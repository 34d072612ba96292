#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>

// A raw pointer is a host address, which the host may use at any time. A program whose functors
// are lifted hardly ever does, so the elements are fetched only when it touches their pages.
namespace fusile::algorithms {

// NOLINTNEXTLINE(modernize-avoid-c-arrays): it is a mapping.
std::shared_ptr<std::byte[]> inaccessible_pages(std::size_t bytes);

/// Makes such pages accessible, with these contents. No thread sees them half filled.
void open_pages(std::span<std::byte> pages, std::span<const std::byte> contents);

/// Runs `save` while no thread can write to them, and then makes them inaccessible again.
void close_pages(std::span<std::byte> pages, const std::function<void()>& save);

/// From now on, a fault calls `mend` with its address, on the thread that faulted. If that gives
/// false, the fault goes to whatever handled it before. Only the first call counts.
void handle_page_faults(bool (*mend)(const void* address));

}  // namespace fusile::algorithms

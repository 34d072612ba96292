#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include <fusile/detail/host_mapping.hpp>
#include <fusile/error.hpp>

// Host copies of device vectors, for algorithms that run on the host.
namespace fusile::detail::host {

/// The vectors that one call reaches, each at host addresses, so that its ranges may overlap. If it
/// ends without `write_back`, they are left as they were.
class mirror_set {
 public:
  explicit mirror_set(const char* call) : call_(call) {}

  /// Throws if there is no such element.
  template <element T>
  T& at(const std::shared_ptr<vector_storage>& source, std::int64_t position) {
    for (host_mapping& known : mappings_) {
      if (known.source() == source) return known.at<T>(call_, position);
    }
    return add_mapping<T>(source).template at<T>(call_, position);
  }

  /// What a reference outside a vector refers to, where the function need not use it: NaN or 0.
  /// Whether it does read it cannot be seen, but `write_back` throws if it writes it.
  template <element T>
  [[gnu::noinline]] T& placeholder() {
    auto found = std::find_if(placeholders_.begin(), placeholders_.end(), [&](const auto& known) {
      return known.is_intact == &is_placeholder<T>;
    });
    if (found == placeholders_.end()) {
      found = placeholders_.insert(found, {std::make_shared<T>(nothing<T>()), &is_placeholder<T>});
    }
    return *static_cast<T*>(found->value.get());
  }

  void write_back() {
    for (const auto& [value, is_intact] : placeholders_) {
      if (!is_intact(value.get())) {
        throw error(std::string(call_) + ": a part of a zip was written outside its vector");
      }
    }
    for (host_mapping& each : mappings_) each.keep_writes();
  }

 private:
  /// Kept out of line, so that `at` is small enough to be inlined into a loop.
  template <element T>
  [[gnu::noinline]] host_mapping& add_mapping(const std::shared_ptr<vector_storage>& source) {
    return mappings_.emplace_back(source, layout_of<T>());
  }

  struct held_placeholder {
    std::shared_ptr<void> value;
    bool (*is_intact)(const void*);
  };

  template <class T>
  static T nothing() {
    return detail::map_leaves(
        []<class Leaf>(Leaf /*zero*/) { return std::numeric_limits<Leaf>::quiet_NaN(); }, T{});
  }

  template <class T>
  static bool is_placeholder(const void* value) {
    bool same = true;
    const auto compare = [&](scalar a, scalar b) { return same = same && a.bits() == b.bits(); };
    detail::map_leaves(compare, *static_cast<const T*>(value), nothing<T>());
    return same;
  }

  const char* call_;
  std::list<host_mapping> mappings_;
  std::vector<held_placeholder> placeholders_;
};

}  // namespace fusile::detail::host

#pragma once

#include <cstdint>
#include <string_view>

namespace fusile::core {

/// Names, in traces and profilers, the work that this thread records while it lives, whenever that
/// work runs. One inside another is named "outer/inner". Each distinct name is kept until the
/// process ends.
class label {
 public:
  [[nodiscard]] explicit label(std::string_view name);
  label(const label&) = delete;
  label& operator=(const label&) = delete;
  ~label();

 private:
  std::uint32_t outer_;
};

}  // namespace fusile::core

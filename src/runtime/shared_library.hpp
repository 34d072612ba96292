#pragma once

#include <memory>
#include <string>
#include <vector>

namespace fusile::runtime {

/// A library loaded at run time, so that Fusile starts without it. Its symbols stay private, and
/// its code stays mapped until the process ends, as drivers leave threads and exit handlers behind.
class shared_library {
 public:
  /// Loads the first of `names` that exists. Throws `error` with the loader's reason if none does.
  explicit shared_library(const std::vector<std::string>& names);

  /// The name that loaded.
  const std::string& name() const { return name_; }

  /// Whether it can be called while the program's static objects are destroyed; see
  /// runtime/exit.hpp.
  bool outlives_statics() const;

  /// The function `symbol`, as a pointer of the given type. Throws `error` if it is missing.
  template <class Pointer>
  Pointer function(const char* symbol) const {
    return reinterpret_cast<Pointer>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  std::string name_;
  std::shared_ptr<void> handle_;
};

}  // namespace fusile::runtime

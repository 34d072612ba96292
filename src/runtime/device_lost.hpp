#pragma once

#include <fusile/error.hpp>

namespace fusile::runtime {

/// What a driver throws when it fails to queue work or to wait for it. Results that count as stored
/// may then never be written, and inputs may be half overwritten, so the device takes no more
/// calls.
class device_lost : public error {
 public:
  using error::error;
};

/// The loss of a device that the program itself has reset, which is no news to it at exit.
class device_reset : public device_lost {
 public:
  using device_lost::device_lost;
};

}  // namespace fusile::runtime

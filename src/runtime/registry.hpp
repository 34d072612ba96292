#pragma once

// The process's devices. registry.cpp also defines the functions of <fusile/device.hpp> that find
// them.
namespace fusile::runtime {

/// Waits for every device that is open.
void wait_for_devices();

/// Makes the process do so on exit, before the exit handlers of the drivers loaded so far.
void wait_for_devices_at_exit();

/// Waits for every device, and keeps all threads out of them for good. Call it just before the
/// drivers are torn down.
void close_devices();

}  // namespace fusile::runtime

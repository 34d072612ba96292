#include "base/descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <fusile/error.hpp>

#include "base/system.hpp"

namespace fusile::base {
namespace {

/// Repeats `pread` or `pwrite` until all bytes have passed. macOS refuses 2 GiB in one call.
template <class Call, class Byte>
void transfer(Call call, int file, std::uint64_t offset, std::span<Byte> bytes) {
  constexpr std::size_t max_bytes = 1 << 30;
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = call(file, &bytes[done], std::min(bytes.size() - done, max_bytes),
                               static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    check_system(count >= 0);
    if (count == 0) throw error("the file ends too soon");
    done += count;
  }
}

}  // namespace

void check_system(bool succeeded) {
  if (!succeeded) throw error(std::generic_category().message(errno));
}

descriptor::descriptor(const std::string& path, int flags, mode_t mode)
    : number_(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode)) {
  check_system(number_ >= 0);
}

descriptor::~descriptor() { close(number_); }

struct stat descriptor::status() const {
  struct stat found{};
  check_system(fstat(number_, &found) == 0);
  return found;
}

void descriptor::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  transfer(pread, number_, offset, bytes);
}

void descriptor::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  const file_size_signal_guard guard;
  transfer(pwrite, number_, offset, bytes);
}

file_size_signal_guard::file_size_signal_guard() {
  sigemptyset(&signal_);
  sigaddset(&signal_, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &signal_, &callers_mask_);
}

file_size_signal_guard::~file_size_signal_guard() {
  if (sigismember(&callers_mask_, SIGXFSZ) == 1) return;
  // A signal that was raised is still pending, and unblocking would deliver it.
  discard_pending_signal(SIGXFSZ);
  pthread_sigmask(SIG_UNBLOCK, &signal_, nullptr);
}

}  // namespace fusile::base

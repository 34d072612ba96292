#pragma once

#include <sys/stat.h>

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

// Errors here give only the cause; the caller adds the call and the file.
namespace fusile::base {

/// Throws the cause in `errno` unless a system call succeeded.
void check_system(bool succeeded);

/// An open file. It is not inherited by programs that this one starts.
class descriptor {
 public:
  /// Takes the arguments of `open`. Opening a pipe does not block.
  descriptor(const std::string& path, int flags, mode_t mode = 0);
  descriptor(const descriptor&) = delete;
  descriptor& operator=(const descriptor&) = delete;
  ~descriptor();

  int number() const { return number_; }
  struct stat status() const;

  /// These transfer all of the bytes, or throw.
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;

 private:
  int number_;
};

/// While it lives, a write past `ulimit -f` by this thread, or by one that it starts, fails with
/// EFBIG. Otherwise SIGXFSZ would end the process.
class file_size_signal_guard {
 public:
  file_size_signal_guard();
  file_size_signal_guard(const file_size_signal_guard&) = delete;
  file_size_signal_guard& operator=(const file_size_signal_guard&) = delete;
  ~file_size_signal_guard();

 private:
  sigset_t signal_{};
  sigset_t callers_mask_{};
};

}  // namespace fusile::base

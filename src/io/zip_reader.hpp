#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/npy_contents.hpp"

struct zip;

// Errors here give only the cause; the caller adds the call, the file and the member.
namespace fusile::io {

struct zip_member {
  /// In UTF-8.
  std::string name;
  std::uint64_t index = 0;
  std::uint64_t size = 0;

  /// Why its bytes cannot be read, such as that they are encrypted. Empty if they can.
  std::string obstacle;
};

class zip_reader {
 public:
  /// Refuses an archive whose members claim more bytes than it could hold.
  explicit zip_reader(const input_file& file);

  const std::vector<zip_member>& members() const { return members_; }

  /// Lets `use` read as many of a member's bytes as it wants, then checks them all against the
  /// size and the checksum.
  void read(const zip_member& member, const std::function<void(const byte_reader&)>& use) const;

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::vector<zip_member> members_;
};

}  // namespace fusile::io

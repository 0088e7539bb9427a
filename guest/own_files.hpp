#pragma once

#include <set>

#include "guest/edit_ledger.hpp"
#include "guest/stream.hpp"

// A container's own files are those that it has on top of its image. A fork is another container of that
// image, which is given them.
//
// An overlay makes a folder anew, with a new ctime, when anything below it first changes. So a path that is
// older than the container is the image's, with all that is below it, and is not walked. The receiver checks
// that it has each such path with the same ctime. That shows another image, a folder that was renamed in
// place, and a clock that was set back.
namespace sandbox::guest {

/// What passes between the two guests, folders before what is in them. A path that is left out of its folder
/// was deleted. On the wire, a string comes first. Unless it is empty, it has the next bytes of the last
/// file, and no record follows it.
struct OwnRecord {
  enum class Kind : std::uint8_t { of_image, own, hard_link };

  Kind kind = Kind::own;
  /// Absolute, and empty for the root.
  std::string path;
  std::uint32_t mode = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::int64_t modified_ns = 0;
  std::int64_t changed_ns = 0;
  /// Of a link of either kind.
  std::string target;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.path, self.mode, self.uid, self.gid, self.modified_ns, self.changed_ns,
                    self.target);
  }
};

/// The mounts, and what the engine or the server gives each container afresh.
std::set<std::string> paths_never_copied();

/// The absolute paths of what is in a folder. Refuses if it cannot be read.
std::vector<std::string> paths_in(const std::string& folder);

/// A copy would lack them.
void refuse_extended_attributes(const std::string& path);

inline const char* or_root(const std::string& path) { return path.empty() ? "/" : path.c_str(); }

/// No program may be running. Refuses whatever it cannot copy exactly.
std::unique_ptr<Stream> start_sending_own_files(const wire::OwnFiles& wish, EditLedger& edits);

/// For a container that has run nothing. After a refusal, it is of no use.
std::unique_ptr<Stream> start_taking_own_files();

}  // namespace sandbox::guest

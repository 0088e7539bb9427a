#pragma once

#include "core/backend/guest.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/error.hpp"

namespace sandbox::project {

/// `reason` goes on from the path, as in "does not exist".
inline Error unusable_file(const std::string& path, const std::string& reason, const std::string& fix,
                           Details details = {}) {
  details.insert(details.begin(), {{"path", path}, {"reason", reason}});
  return {ErrorCode::sandbox_backend_error, "'" + path + "' " + reason + ". " + fix, std::move(details)};
}

/// For a read of at most `limit` bytes. The last two are the fixes.
inline Error why_unread(const std::string& path, const Unread& unread, std::int64_t limit,
                        const char* if_too_large, const char* if_missing = "") {
  if (unread.reason == Unread::missing) return unusable_file(path, "does not exist", if_missing);
  if (unread.reason == Unread::folder) return unusable_file(path, "is a folder", "Name a file in it.");
  if (unread.reason == Unread::not_a_file) {
    return unusable_file(path, "is not a regular file", "Use a pipe or a device through execute_experiment.");
  }
  return unusable_file(path, "is larger than " + format_byte_size(limit), if_too_large,
                       {{"size", unread.size}});
}

}  // namespace sandbox::project

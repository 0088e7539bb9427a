#pragma once

#include "core/base/error.hpp"

namespace sandbox::project {

/// `reason` goes on from the path, as in "does not exist".
inline Error unusable_file(const std::string& path, const std::string& reason, const std::string& fix,
                           Details details = {}) {
  details.insert(details.begin(), {{"path", path}, {"reason", reason}});
  return {ErrorCode::sandbox_backend_error, "'" + path + "' " + reason + ". " + fix, std::move(details)};
}

}  // namespace sandbox::project

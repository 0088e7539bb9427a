#pragma once

#include <stdexcept>
#include <string>

#include "core/base/error.hpp"

namespace sandbox::net {

/// No response came.
struct TransportError : std::runtime_error {
  explicit TransportError(const std::string& reason, bool was_timeout = false)
      : std::runtime_error(reason), timed_out(was_timeout) {}
  bool timed_out;
};

inline Error backend_error(std::string message, Details details = {}) {
  return {ErrorCode::sandbox_backend_error, std::move(message), std::move(details)};
}

/// Such as `Docker could not start the container: no such image.`
inline Error could_not(const std::string& who, const std::string& action, const std::string& reason,
                       Details details = {}) {
  details.emplace_back("reason", reason);
  return backend_error(who + " could not " + action + ": " + reason + ".", std::move(details));
}

}  // namespace sandbox::net

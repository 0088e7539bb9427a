#pragma once

#include "core/base/error.hpp"

namespace sandbox {

/// `problem` goes on from the argument's name, and lacks the last full stop.
inline Error bad_argument(const std::string& name, const std::string& problem, Details more = {}) {
  more.emplace(more.begin(), "argument", name);
  return {ErrorCode::invalid_argument, "'" + name + "' " + problem + ".", std::move(more)};
}

}  // namespace sandbox

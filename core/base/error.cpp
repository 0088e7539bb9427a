#include "core/base/error.hpp"

#include <fmt/format.h>

#include "core/base/log.hpp"
#include "core/base/text.hpp"

namespace sandbox {

Error internal_error(const std::exception& bug) {
  log::error("unexpected_exception", {{"reason", bug.what()}});
  return {ErrorCode::internal_error,
          fmt::format("The server hit an unexpected error: {}. Try again, and report it if it persists.",
                      abbreviate(bug.what(), 300))};
}

}  // namespace sandbox

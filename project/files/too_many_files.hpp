#pragma once

#include <fmt/format.h>

#include "core/model/settings.hpp"

namespace sandbox::project {

inline Error too_many_files(const Settings& settings) {
  return {ErrorCode::policy_violation,
          "The workspace holds too many files to examine. Delete generated ones, or move them out of the "
          "workspace.",
          {{"field", "MAX_PROJECT_FILES"}, {"limit", settings.max_project_files}}};
}

}  // namespace sandbox::project

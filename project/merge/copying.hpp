#pragma once

#include "core/backend/guest.hpp"
#include "core/model/settings.hpp"

// Copies a file or a folder that a person names. A target that is a folder gets it inside. Secrets, links and
// what git reserves stay behind, with a warning. Each checks all before it writes anything.
namespace sandbox::project {

struct Copied {
  std::int64_t files = 0;
  std::vector<std::string> warnings;
};

using WorkspaceWriter =
    std::function<void(const std::string& path, const std::string& bytes, bool is_executable)>;

Copied copy_to_sandbox(const std::string& host_path, const std::string& target, FileTree& workspace,
                       const WorkspaceWriter& write, const Settings& settings);

Copied copy_to_host(const std::string& source, const std::string& host_path, bool replaces,
                    FileTree& workspace, const Settings& settings);

}  // namespace sandbox::project

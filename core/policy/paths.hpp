#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/model/settings.hpp"

namespace sandbox {

/// Whether a file or folder of this name is withheld from sandboxes, in any letter case.
bool is_secret_name(std::string_view name);

/// Whether any name in the path is one.
bool has_secret_name(std::string_view path);

/// `.env.example` and its kin, which are no secret once they are tracked.
bool is_env_template(std::string_view name);

/// The denied roots and the state directory.
std::vector<std::string> protected_folders(const Settings& settings);

/// Also if it is spelt in other letter case, on a disk that ignores that.
bool is_in_any(const std::string& path, const std::vector<std::string>& folders);

/// Throws UNAUTHORIZED_PATH unless a project may come from `path`, which must have no links in it.
void check_project_root(const std::string& path, const Settings& settings);

/// `path` relative to the workspace, by its text alone; the guest checks again through links.
/// Throws UNAUTHORIZED_PATH if it is empty or leads outside.
std::string confine(const std::string& path, const std::string& workspace);

Error outside_workspace(const std::string& path, const std::string& workspace);

}  // namespace sandbox

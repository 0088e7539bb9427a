#include "core/policy/paths.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/os/files.hpp"

namespace sandbox {

bool is_secret_name(std::string_view name) {
  static const RE2 secret(
      R"(\.env(\..*)?|.*\.(pem|key|p12|pfx)|id_(rsa|ed25519|ecdsa|dsa).*|\.(netrc|git-credentials|ssh|aws|gnupg|kube)|)"
      R"(credentials\.json|service-account.*\.json)",
      [] {
        // Names are bytes: neither a newline nor broken UTF-8 may get one past the list.
        RE2::Options options(RE2::Latin1);
        options.set_dot_nl(true);
        return options;
      }());
  return RE2::FullMatch(to_lower(name), secret);
}

bool has_secret_name(std::string_view path) { return std::ranges::any_of(split(path, '/'), is_secret_name); }

bool is_env_template(std::string_view name) {
  const auto lower = to_lower(name);
  return lower == ".env.example" || lower == ".env.sample" || lower == ".env.template";
}

std::vector<std::string> protected_folders(const Settings& settings) {
  auto folders = settings.denied_project_roots;
  folders.push_back(settings.state_dir);
  if (!settings.runs.artifacts_dir.empty()) folders.push_back(settings.runs.artifacts_dir);
  return folders;
}

bool is_in_any(const std::string& path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders,
                             [&](const std::string& folder) { return os::is_within_on_disk(path, folder); });
}

void check_project_root(const std::string& path, const Settings& settings) {
  const auto refusal = [&](const std::string& reason) {
    return Error(ErrorCode::unauthorized_path, fmt::format("'{}' cannot be a project: {}", path, reason),
                 {{"path", path}, {"allowed_roots", settings.allowed_project_roots}});
  };
  if (os::is_within_on_disk(settings.home, path)) {
    throw refusal("it holds the whole home folder. Name the project's own folder.");
  }
  for (const auto& folder : protected_folders(settings)) {
    if (os::is_within_on_disk(path, folder)) {
      throw refusal(fmt::format("{} is protected. Name a folder outside it.", folder));
    }
  }
  // Not `is_in_any`, which says yes when in doubt.
  const auto contains_path = [&](const std::string& root) { return is_within(path, root); };
  if (!settings.allowed_project_roots.empty() &&
      std::ranges::none_of(settings.allowed_project_roots, contains_path)) {
    throw refusal("it is outside SANDBOX_MCP_ALLOWED_PROJECT_ROOTS. Name a folder under allowed_roots.");
  }
}

std::string confine(const std::string& path, const std::string& workspace) {
  constexpr std::size_t kMaxPathBytes = 4095;
  if (path.size() > kMaxPathBytes) {
    throw Error(ErrorCode::invalid_argument, "The path is longer than 4095 bytes. Use a shorter one.");
  }
  const auto absolute = normalise_path(path.starts_with('/') ? path : join_path(workspace, path));
  if (trim(path).empty() || !is_within(absolute, workspace)) throw outside_workspace(path, workspace);
  return absolute.substr(std::min(absolute.size(), workspace.size() + 1));
}

Error outside_workspace(const std::string& path, const std::string& workspace) {
  return {ErrorCode::unauthorized_path,
          fmt::format("'{}' does not lead to a place inside the workspace. Give a path relative to {}; "
                      "a command can cd to the rest of the sandbox.",
                      path, workspace),
          {{"path", path}, {"workspace", workspace}}};
}

}  // namespace sandbox

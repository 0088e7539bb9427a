#include "project/git/git_program.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/os/helper_program.hpp"
#include "core/policy/paths.hpp"

namespace sandbox::project {
namespace {

std::string absolute_from(const std::string& folder, std::string_view path) {
  return join_path(path.starts_with('/') ? "" : folder, path);
}

os::HelperResult run_git(const std::string& folder, const Environment& inherited,
                         const std::vector<std::string>& arguments) {
  // The check of the owner guards against configured programs, which are off.
  os::Program git{.argv = {"git", "--no-pager", "-C", folder, "-c", "core.fsmonitor=", "-c",
                           "core.hooksPath=/dev/null", "-c", "safe.directory=*"},
                  .environment = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                  {"GIT_OPTIONAL_LOCKS", "0"},
                                  {"GIT_NO_LAZY_FETCH", "1"},
                                  {"GIT_ALLOW_PROTOCOL", "none"}}};
  append(git.argv, arguments);
  // A server that a hook started has a GIT_DIR and a GIT_INDEX_FILE of some other repository.
  for (const char* name : {"PATH", "HOME", "XDG_CONFIG_HOME"}) {
    if (inherited.contains(name)) git.environment[name] = inherited.at(name);
  }
  return os::run_helper(
      {.program = git, .timeout = std::chrono::seconds(60), .max_output_bytes = 512 * kMiB});
}

}  // namespace

RepositoryView ask_git(const std::string& folder, const Environment& environment) {
  // Without the newline or NUL at its end.
  const auto output_of = [&](const std::vector<std::string>& arguments) {
    auto result = run_git(folder, environment, arguments);
    if (result.exit_code != 0) {
      throw os::HelperError(fmt::format("{} exited with {}", arguments.front(), result.exit_code));
    }
    if (!result.output.empty()) result.output.pop_back();
    return std::move(result.output);
  };
  RepositoryView facts{.top = output_of({"rev-parse", "--show-toplevel"})};
  facts.common_folder = absolute_from(folder, output_of({"rev-parse", "--git-common-dir"}));
  const auto configured = run_git(folder, environment, {"config", "--path", "--get", "core.excludesFile"});
  if (configured.exit_code == 0) facts.users_ignore_file = absolute_from(facts.top, trim(configured.output));
  const auto index = output_of({"ls-files", "-z"});
  for (const auto path : split(index, '\0')) {
    if (!path.empty()) facts.tracked.emplace_back(path);
  }
  if (std::ranges::none_of(facts.tracked, has_secret_name)) return facts;

  facts.committed.emplace();
  // This fails, with no output, before the first commit.
  const auto tree = run_git(folder, environment, {"ls-tree", "-r", "-z", "HEAD"}).output;
  for (const auto line : split(tree, '\0')) {
    const auto tab = line.find('\t');
    if (tab == std::string_view::npos || !has_secret_name(line.substr(tab + 1))) continue;
    facts.committed->emplace(line.substr(tab + 1), split(line.substr(0, tab), ' ').back());
  }
  return facts;
}

}  // namespace sandbox::project

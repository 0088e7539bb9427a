#include "project/git/git_program.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/os/helper_program.hpp"
#include "core/policy/paths.hpp"

namespace sandbox::project {
namespace {

class GitProgram {
 public:
  GitProgram(const std::string& folder, const Environment& inherited) {
    // A server that a hook started has a GIT_DIR and a GIT_INDEX_FILE of some other repository.
    for (const char* name : {"PATH", "HOME", "XDG_CONFIG_HOME"}) {
      if (inherited.contains(name)) program_.environment[name] = inherited.at(name);
    }
    program_.environment.insert({{"PATH", "/usr/local/bin:/usr/bin:/bin"},
                                 {"GIT_OPTIONAL_LOCKS", "0"},
                                 {"GIT_NO_LAZY_FETCH", "1"},
                                 {"GIT_ALLOW_PROTOCOL", "none"}});
    // The check of the owner guards against configured programs, which are off.
    program_.argv = {"git", "--no-pager", "-C", folder};
    for (const char* setting : {"core.fsmonitor=", "core.hooksPath=/dev/null", "safe.directory=*"}) {
      program_.argv.insert(program_.argv.end(), {"-c", setting});
    }
  }

  os::HelperResult attempt(const std::vector<std::string>& arguments) const {
    auto program = program_;
    program.argv.insert(program.argv.end(), arguments.begin(), arguments.end());
    return os::run_helper(
        {.program = std::move(program), .timeout = std::chrono::seconds(60), .max_output_bytes = 512 * kMiB});
  }

  /// Without the newline or NUL at its end.
  std::string output(const std::vector<std::string>& arguments) const {
    auto result = attempt(arguments);
    if (result.exit_code != 0) {
      throw os::HelperError(fmt::format("{} exited with {}", arguments.front(), result.exit_code));
    }
    if (!result.output.empty()) result.output.pop_back();
    return std::move(result.output);
  }

 private:
  os::Program program_;
};

std::map<std::string, std::string> list_committed_secrets(const GitProgram& git) {
  std::map<std::string, std::string> ids;
  // This fails, with no output, before the first commit.
  const auto listing = git.attempt({"ls-tree", "-r", "-z", "HEAD"}).output;
  for (const auto line : split(listing, '\0')) {
    const auto tab = line.find('\t');
    if (tab == std::string_view::npos || !has_secret_name(line.substr(tab + 1))) continue;
    ids.emplace(line.substr(tab + 1), split(line.substr(0, tab), ' ').back());
  }
  return ids;
}

}  // namespace

tl::expected<RepositoryFacts, std::string> ask_git(const std::string& folder,
                                                   const Environment& environment) try {
  const GitProgram git(folder, environment);
  RepositoryFacts facts{.top = git.output({"rev-parse", "--show-toplevel"})};
  const auto absolute = [](const std::string& from, const std::string& path) {
    return path.starts_with('/') ? path : join_path(from, path);
  };
  facts.common_folder = absolute(folder, git.output({"rev-parse", "--git-common-dir"}));
  if (const auto set = git.attempt({"config", "--path", "--get", "core.excludesFile"}); set.exit_code == 0) {
    facts.users_ignore_file = absolute(facts.top, std::string(trim(set.output)));
  }
  const auto listing = git.output({"ls-files", "-z"});
  for (const auto path : split(listing, '\0')) {
    if (!path.empty()) facts.tracked.emplace_back(path);
  }
  if (std::ranges::any_of(facts.tracked, has_secret_name)) facts.committed = list_committed_secrets(git);
  return facts;
} catch (const os::HelperError& error) {
  return tl::unexpected<std::string>(error.what());
}

}  // namespace sandbox::project

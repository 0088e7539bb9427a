#include "project/git/git_program.hpp"

#include <algorithm>

#include "core/base/paths.hpp"
#include "core/policy/paths.hpp"
#include "project/git/git.hpp"

namespace sandbox::project {
namespace {

std::string absolute_from(const std::string& folder, std::string_view path) {
  return join_path(path.starts_with('/') ? "" : folder, path);
}

}  // namespace

RepositoryView ask_git(const std::string& folder, const Environment& environment) {
  const auto git = Git::in_project(folder, environment);
  RepositoryView facts{.top = git.line({"rev-parse", "--show-toplevel"})};
  facts.common_folder = absolute_from(folder, git.line({"rev-parse", "--git-common-dir"}));
  if (const auto configured = git.ask({"config", "--path", "--get", "core.excludesFile"}))
    facts.users_ignore_file = absolute_from(facts.top, *configured);
  const auto is_on = [&](const char* name) { return git.ask({"config", "--bool", "--get", name}) == "true"; };
  facts.likeness = {is_on("core.ignoreCase"), is_on("core.precomposeUnicode")};
  facts.tracked = pieces_of(git.run({"ls-files", "-z"}), '\0');
  if (std::ranges::none_of(facts.tracked, has_secret_name)) return facts;

  facts.committed.emplace();
  // This fails, with no output, before the first commit.
  const auto tree = git.ask({"ls-tree", "-r", "-z", "HEAD"}).value_or("");
  for (const auto line : split(tree, '\0')) {
    const auto tab = line.find('\t');
    if (tab == std::string_view::npos || !has_secret_name(line.substr(tab + 1))) continue;
    facts.committed->emplace(line.substr(tab + 1), split(line.substr(0, tab), ' ').back());
  }
  return facts;
}

}  // namespace sandbox::project

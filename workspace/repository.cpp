#include "workspace/repository.hpp"

#include <filesystem>

#include "core/paths.hpp"
#include "workspace/host_tree.hpp"
#include "workspace/ignore_rules.hpp"
#include "workspace/libgit2.hpp"

namespace sandbox::workspace {
namespace {

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

std::string users_ignore_file(git_repository* repository) {
  GitHandle<git_config, git_config_free> config;
  GitBuffer configured;
  if (git_repository_config_snapshot(config.out(), repository) == 0 &&
      git_config_get_path(configured.out(), config.get(), "core.excludesfile") == 0) {
    return std::string(configured.text());
  }
  GitBuffer folders;
  git_libgit2_opts(GIT_OPT_GET_SEARCH_PATH, GIT_CONFIG_LEVEL_XDG, folders.out());
  return join_path(split(folders.text(), ':').front(), "ignore");
}

std::vector<IgnoreFile> outer_ignore_files(git_repository* repository, const std::string& top,
                                           const std::string& prefix) {
  std::vector<IgnoreFile> files;
  IgnoreRules rules;
  const auto add = [&](const std::string& folder, const std::string& path) {
    if (auto text = read_host_file(path)) rules.add(files.emplace_back(IgnoreFile{folder, std::move(*text)}));
  };
  add("", real_path(users_ignore_file(repository)));
  add("", real_path(join_path(git_repository_commondir(repository), "info/exclude")));
  if (prefix.empty()) return files;
  std::string folder;
  for (const auto name : split(prefix, '/')) {
    add(folder, join_path(join_path(top, folder), ".gitignore"));
    folder = join_path(folder, name);
    // The repository disowns the whole project, as one of dotfiles in a home folder does. Its rules are not
    // ours.
    if (rules.ignores(folder, true)) return {};
  }
  return files;
}

}  // namespace

RepositoryView view_repository(const std::string& folder) {
  start_libgit2();
  GitHandle<git_repository, git_repository_free> repository;
  const int status = git_repository_open_ext(repository.out(), folder.c_str(), 0, nullptr);
  if (status == GIT_ENOTFOUND) return {};
  if (status != 0) return {.problem = last_git_error()};
  const char* work_tree = git_repository_workdir(repository.get());
  const auto top = work_tree != nullptr ? real_path(work_tree) : "";
  if (top.empty() || !is_within(folder, top)) return {};

  RepositoryView view{.prefix = folder == top ? "" : folder.substr(top == "/" ? 1 : top.size() + 1)};
  view.outer_ignore_files = outer_ignore_files(repository.get(), top, view.prefix);
  GitHandle<git_index, git_index_free> index;
  if (git_repository_index(index.out(), repository.get()) != 0) {
    view.problem = last_git_error();
    return view;
  }
  const auto inside = view.prefix.empty() ? "" : view.prefix + "/";
  for (std::size_t position = 0; position < git_index_entrycount(index.get()); ++position) {
    const std::string_view path = git_index_get_byindex(index.get(), position)->path;
    if (path.starts_with(inside)) view.tracked.emplace_back(path.substr(inside.size()));
  }
  return view;
}

}  // namespace sandbox::workspace

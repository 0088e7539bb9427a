#include "project/git/repository.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/os/helper_program.hpp"
#include "core/policy/paths.hpp"
#include "project/git/git_program.hpp"
#include "project/git/ignore_rules.hpp"
#include "project/git/libgit2.hpp"
#include "project/git/spelling.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

std::string real_path(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(path, ignored);
}

std::string prefix_in(const std::string& top, const std::string& folder) {
  return folder == top ? "" : folder.substr(top == "/" ? 1 : top.size() + 1);
}

std::string usual_ignore_file() {
  GitBuffer folders;
  git_libgit2_opts(GIT_OPT_GET_SEARCH_PATH, GIT_CONFIG_LEVEL_XDG, folders.out());
  return join_path(split(folders.text(), ':').front(), "ignore");
}

std::optional<std::map<std::string, std::string>> committed_ids(git_repository* repository,
                                                                const std::string& prefix,
                                                                const std::vector<std::string>& tracked) {
  std::map<std::string, std::string> ids;
  GitHandle<git_object, git_object_free> tree;
  for (const auto& path : tracked) {
    if (!has_secret_name(path)) continue;
    if (tree.get() == nullptr && git_revparse_single(tree.out(), repository, "HEAD^{tree}") != 0) {
      return std::nullopt;
    }
    GitHandle<git_object, git_object_free> blob;
    if (git_object_lookup_bypath(blob.out(), tree.get(), join_path(prefix, path).c_str(), GIT_OBJECT_BLOB) ==
        0) {
      ids.emplace(path, git_oid_tostr_s(git_object_id(blob.get())));
    }
  }
  return ids;
}

void read_git_settings(git_repository* repository, RepositoryView& facts) {
  GitHandle<git_config, git_config_free> config;
  if (git_repository_config_snapshot(config.out(), repository) != 0) return;
  if (GitBuffer configured; git_config_get_path(configured.out(), config.get(), "core.excludesfile") == 0) {
    facts.users_ignore_file =
        join_path(configured.text().starts_with('/') ? "" : facts.top, configured.text());
  }
  const auto is_on = [&](const char* name) {
    int value = 0;
    return git_config_get_bool(&value, config.get(), name) == 0 && value != 0;
  };
  facts.likeness = {is_on("core.ignorecase"), is_on("core.precomposeunicode")};
}

/// The disk may spell a folder's name otherwise.
std::string as_in_index(const std::string& folder, git_index* index, Likeness likeness) {
  if (!likeness.ignores_case && !likeness.composes_accents) return folder;
  const auto common = common_spelling(folder + "/", likeness);
  auto spelt = folder;
  for (std::size_t position = 0; !folder.empty() && position < git_index_entrycount(index); ++position) {
    const std::string_view path = git_index_get_byindex(index, position)->path;
    if (path.starts_with(folder + "/")) return folder;
    if (!common_spelling(path, likeness).starts_with(common)) continue;
    auto names = pieces_of(path, '/');
    names.resize(split(folder, '/').size());
    spelt = join(names, "/");
  }
  return spelt;
}

RepositoryView ask_libgit2(const std::string& folder) {
  start_libgit2();
  GitHandle<git_repository, git_repository_free> repository;
  const int status = git_repository_open_ext(repository.out(), folder.c_str(), 0, nullptr);
  if (status == GIT_ENOTFOUND) return {};
  if (status != 0) return {.problem = last_git_error()};
  const char* work_tree = git_repository_workdir(repository.get());
  RepositoryView facts{.top = work_tree != nullptr ? real_path(work_tree) : ""};
  if (facts.top.empty() || !is_within(folder, facts.top)) return {};
  facts.common_folder = git_repository_commondir(repository.get());
  read_git_settings(repository.get(), facts);

  GitHandle<git_index, git_index_free> index;
  if (git_repository_index(index.out(), repository.get()) != 0) {
    facts.problem = last_git_error();
    return facts;
  }
  facts.prefix = as_in_index(prefix_in(facts.top, folder), index.get(), facts.likeness);
  const auto inside = facts.prefix.empty() ? "" : facts.prefix + "/";
  for (std::size_t position = 0; position < git_index_entrycount(index.get()); ++position) {
    const std::string_view path = git_index_get_byindex(index.get(), position)->path;
    if (path.starts_with(inside)) facts.tracked.emplace_back(path.substr(inside.size()));
  }
  facts.committed = committed_ids(repository.get(), facts.prefix, facts.tracked);
  return facts;
}

/// The library answers without starting a process, and on a machine that has no git.
RepositoryView gather_facts(const std::string& folder, const Environment& environment) {
  auto facts = ask_libgit2(folder);
  if (!facts.problem && (facts.top.empty() || facts.committed)) return facts;
  try {
    if (auto answer = ask_git(folder, environment); is_within(folder, answer.top)) return answer;
  } catch (const os::HelperError& error) {
    if (facts.problem) facts.problem->append("; git ").append(error.what());
  }
  if (facts.top.empty()) {
    facts.top = find_work_tree(folder);
    facts.common_folder = join_path(facts.top, ".git");
  }
  return facts;
}

void read_outer_files(RepositoryView& view) {
  IgnoreRules rules(view.likeness);
  const auto add = [&](const std::string& folder, const std::string& path) {
    if (auto text = read_host_file(path)) {
      rules.add(view.outer_ignore_files.emplace_back(IgnoreFile{folder, std::move(*text)}));
    }
  };
  const auto add_attributes = [&](const std::string& folder, const std::string& path) {
    if (auto text = read_host_file(path)) view.outer_attribute_files.push_back({folder, std::move(*text)});
  };
  add("", real_path(view.users_ignore_file.empty() ? usual_ignore_file() : view.users_ignore_file));
  add("", real_path(join_path(view.common_folder, "info/exclude")));
  add_attributes("", real_path(join_path(view.common_folder, "info/attributes")));
  view.is_governed = true;
  if (view.prefix.empty()) return;
  std::string folder;
  for (const auto name : split(view.prefix, '/')) {
    add(folder, join_path(join_path(view.top, folder), ".gitignore"));
    add_attributes(folder, join_path(join_path(view.top, folder), ".gitattributes"));
    folder = join_path(folder, name);
    if (!rules.ignores(folder, true)) continue;
    view.is_governed = false;
    return view.outer_ignore_files.clear();
  }
}

}  // namespace

RepositoryView view_repository(const std::string& folder, const Environment& environment) {
  auto view = gather_facts(folder, environment);
  if (view.top.empty()) return view;
  if (view.prefix.empty()) view.prefix = prefix_in(view.top, folder);
  read_outer_files(view);
  return view;
}

std::string find_work_tree(const std::string& folder) {
  for (std::string_view top = folder; !top.empty(); top = parent_of(top)) {
    std::error_code ignored;
    if (std::filesystem::exists(join_path(top, ".git"), ignored)) return std::string(top);
  }
  return "";
}

bool is_exact_blob(const std::string& id, std::int64_t size,
                   const std::function<void(const ByteSink&)>& pour) {
  Digest digest(id.size() == kSha1Length ? Digest::sha1 : Digest::sha256);
  digest.add(fmt::format("blob {}{}", size, '\0'));
  pour([&](std::string_view bytes) { digest.add(bytes); });
  return std::move(digest).hex() == id;
}

bool is_blob(const std::string& id, std::string content) {
  const auto has_id = [&] { return is_exact_blob(id, std::ssize(content), source_of(content)); };
  return has_id() || (std::erase(content, '\r') > 0 && has_id());
}

}  // namespace sandbox::project

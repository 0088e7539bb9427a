#include "project/environment/toolchains/folder.hpp"

#include <filesystem>

#include <re2/re2.h>

#include "core/base/paths.hpp"

namespace sandbox::environment {

std::string Folder::path_of(const std::string& name) const {
  auto path = (std::filesystem::path(path_) / name).lexically_normal().string();
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path == "." ? "" : path;
}

std::string Folder::name_of(const std::string& path) const {
  return std::filesystem::path("/" + path).lexically_relative("/" + path_).string();
}

std::vector<Folder> Folder::upwards() const {
  std::vector folders{*this};
  while (!folders.back().path_.empty()) {
    folders.emplace_back(*files_, std::string(parent_of(folders.back().path_)));
  }
  return folders;
}

std::string Folder::first_of(const Strings& names) const {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return has(name); });
  return found == names.end() ? "" : *found;
}

Strings Folder::matching(const std::string& pattern) const { return files_->matching(pattern, path_); }

std::vector<Folder> Folder::members(const Strings& globs, const std::string& manifest) const {
  std::vector<Folder> found;
  if (globs.empty()) return found;
  for (const auto& path : files_->paths()) {
    if (base_name(path) != manifest || ("/" + path).find("/node_modules/") != std::string::npos) continue;
    const auto names_it = [&](const std::string& glob) {
      return path_matches(path_of(join_path(glob, manifest)), path, DotFiles::matched);
    };
    const auto takes = [&](const std::string& glob) { return !glob.starts_with('!') && names_it(glob); };
    const auto drops = [&](const std::string& glob) {
      return glob.starts_with('!') && names_it(glob.substr(1));
    };
    if (std::ranges::any_of(globs, takes) && std::ranges::none_of(globs, drops)) {
      found.emplace_back(*files_, std::string(parent_of(path)));
    }
  }
  return found;
}

bool is_aside(const std::string& folder) {
  static const RE2 name(
      R"((?i)(?:^|/)(?:[._][^/]*|(?:[^/]*[-_])?(?:test(?:ing|data)?|fixture|example|sample|demo|doc|template)s?)"
      R"(|(?:test|example)s?[-_](?:data|apps?|projects?|cases)|specs?|e2e|integration|playgrounds?|bench(?:es|marks?)?)"
      R"(|fuzz(?:ing)?|documentation|website|vendor(?:ed)?|third[-_]?party|3rd[-_]?party|extern(?:al)?|deps)"
      R"(|subprojects|node_modules|contrib|bindings|scripts|tools|support|ci)(?:/|$))",
      RE2::Latin1);
  return RE2::PartialMatch(folder, name);
}

}  // namespace sandbox::environment

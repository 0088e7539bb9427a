#pragma once

#include <algorithm>
#include <type_traits>

#include "project/environment/project_files.hpp"

namespace sandbox::environment {

/// A project's files as one of its folders names them.
class Folder {
 public:
  Folder(const ProjectFiles& files, std::string path) : files_(&files), path_(std::move(path)) {}

  const ProjectFiles& files() const { return *files_; }
  /// From the project's top, for which it is empty.
  const std::string& path() const { return path_; }
  /// The same for a name in this folder. One that leaves the project starts with `..` or a slash.
  std::string path_of(const std::string& name) const;
  /// The reverse.
  std::string name_of(const std::string& path) const;

  Folder folder(const std::string& name) const { return {*files_, path_of(name)}; }
  /// This one, then each above it.
  std::vector<Folder> upwards() const;

  bool has(const std::string& name) const { return files_->has(path_of(name)); }
  /// The first of `names` that is a file, or nothing.
  std::string first_of(const Strings& names) const;
  /// The names of the files at any depth that match this regular expression.
  Strings matching(const std::string& pattern) const;
  bool has_any(const std::string& pattern) const { return !matching(pattern).empty(); }
  /// The folders with a `manifest` that a workspace's globs name. A leading `!` leaves some out again.
  std::vector<Folder> members(const Strings& globs, const std::string& manifest) const;

  std::string text(const std::string& name) const { return files_->text(path_of(name)); }
  Json json(const std::string& name) const { return files_->json(path_of(name)); }
  Json toml(const std::string& name) const { return files_->toml(path_of(name)); }
  Json yaml(const std::string& name) const { return files_->yaml(path_of(name)); }

  bool operator==(const Folder&) const = default;

 private:
  const ProjectFiles* files_;
  std::string path_;
};

/// Whether a folder on this path is for tests, examples, documents, other people's code or the like.
bool is_aside(const std::string& folder);

/// Unless it is there already.
template <class Item>
bool add_once(std::vector<Item>& items, const std::type_identity_t<Item>& item) {
  const bool is_new = std::ranges::find(items, item) == items.end();
  if (is_new) items.push_back(item);
  return is_new;
}

}  // namespace sandbox::environment

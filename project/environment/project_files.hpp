#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>

#include "project/environment/documents.hpp"

namespace sandbox::environment {

/// The files that a sandbox is to get, and no others: a secret or an ignored file is not among them.
/// It serves one thread.
class ProjectFiles {
 public:
  /// Gives a file's bytes as the sandbox would get them, or nothing.
  using Reader = std::function<std::optional<std::string>(const std::string& path)>;

  /// The paths must be sorted.
  ProjectFiles(Strings paths, Reader reader) : paths_(std::move(paths)), reader_(std::move(reader)) {}

  /// Of files and links, from the project's top.
  const Strings& paths() const { return paths_; }
  bool has(const std::string& path) const { return std::ranges::binary_search(paths_, path); }
  Strings under(const std::string& folder) const;
  /// The paths from `folder` that match this regular expression as a whole. None has a line break.
  Strings matching(const std::string& pattern, const std::string& folder = "") const;

  /// Empty if there is no such file.
  std::string bytes(const std::string& path) const;
  std::string text(const std::string& path) const { return plain_text(bytes(path)); }
  // Null if there is no such file. These throw `BadDocument`.
  Json json(const std::string& path) const;
  Json toml(const std::string& path) const { return has(path) ? parse_toml(path, bytes(path)) : Json(); }
  Json yaml(const std::string& path) const { return has(path) ? parse_yaml(path, bytes(path)) : Json(); }

 private:
  std::span<const std::string> paths_under(const std::string& folder) const;

  Strings paths_;
  Reader reader_;
  /// Of the last folder that was searched.
  struct Search {
    std::string folder;
    /// The paths from there.
    std::string lines;
    std::map<std::string, Strings> found;
  };
  mutable std::optional<Search> last_search_;
  /// Each part of a plan asks for the same manifests.
  mutable std::map<std::string, Json> small_documents_;
};

}  // namespace sandbox::environment

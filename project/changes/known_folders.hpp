#pragma once

#include <span>

#include "project/changes/survey.hpp"

namespace sandbox::project {

/// A baseline's folders, each with the fingerprint that it has while none of its files is touched. A sandbox
/// need not list those folders, so a look sends and sorts out only what has changed.
class KnownFolders {
 public:
  /// The folders of the `dated` files get a fingerprint that never holds.
  KnownFolders(std::span<Survey::KnownPath> known, const std::vector<std::string>& dated);

  /// The top included.
  const std::vector<std::string>& paths() const { return paths_; }
  const std::vector<std::uint64_t>& fingerprints() const { return fingerprints_; }

  /// Marks the files and links in that folder as present and untouched.
  void note_unchanged(std::size_t position);

 private:
  std::vector<std::string> paths_{""};
  std::vector<std::uint64_t> fingerprints_{0};
  /// For each folder.
  std::vector<std::vector<std::span<Survey::KnownPath>>> runs_of_files_{1};
};

}  // namespace sandbox::project

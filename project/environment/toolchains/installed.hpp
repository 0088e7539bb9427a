#pragma once

#include <memory>
#include <optional>

#include "core/model/host.hpp"
#include "guest/shared/descriptor.hpp"
#include "project/environment/documents.hpp"

namespace sandbox::environment {

/// What a sandbox with no daemon finds installed in its project. Paths are from the project's top.
class Installed {
 public:
  Installed(std::string root, std::vector<LentFolder> lent);

  const std::vector<LentFolder>& lent() const { return lent_; }
  bool has(const std::string& folder) const;
  /// The names of the lent folders that are directly in `folder`.
  Strings in(const std::string& folder) const;
  Strings names_in(const std::string& folder) const;
  bool is_link(const std::string& path) const;
  /// Empty if it is missing.
  std::string text(const std::string& path) const;
  /// Null if it is missing or damaged.
  Json json(const std::string& path) const;
  /// The `version` in a JSON file. Nothing if the file is missing, damaged or outside the project. A project
  /// has hundreds of them, so one is read again only once it has changed.
  std::optional<std::string> version_in(const std::string& path) const;

 private:
  std::string root_;
  std::vector<LentFolder> lent_;
  /// The root, since paths from there are shorter to walk.
  std::shared_ptr<const Descriptor> top_;
};

}  // namespace sandbox::environment

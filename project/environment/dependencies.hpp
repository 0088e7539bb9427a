#pragma once

#include "core/backend/guest.hpp"

// Node and Python load whatever is installed. Other toolchains check their manifests whenever they build.
namespace sandbox::environment {

/// A manifest or a lockfile.
struct DependencyList {
  std::string path;
  std::string before;
  std::string now;
  std::int64_t modified_ns = 0;
  /// It has been written since the environment was built.
  bool is_edited = true;
};

bool lists_dependencies(const std::string& path);

/// The packages that are installed at a version which these lists do not allow, or the lists themselves where
/// that cannot be told. A package counts only if its entry has changed, or it was installed after
/// `built_at_ns`.
std::vector<std::string> find_uninstalled(const std::vector<DependencyList>& lists, std::int64_t built_at_ns,
                                          Guest& guest);

/// The Python packages that an edit has taken off these lists, and that are installed though nothing needs
/// them. No install removes those.
std::vector<std::string> find_unlisted(const std::vector<DependencyList>& lists, Guest& guest);

}  // namespace sandbox::environment

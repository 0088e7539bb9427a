#pragma once

#include <vector>

#include "project/environment/mirrors/survey.hpp"

namespace sandbox::environment {

struct MavenMirror {
  std::string id;
  RegistryAddress address;
  /// The patterns of `mirrorOf`.
  Strings of;
};

struct MavenRepository {
  std::string id;
  RegistryAddress address;
  bool is_for_plugins = false;
  bool has_releases = true;
  bool has_snapshots = true;
};

/// Writes the sandbox's `settings.xml`.
void point_maven(MirrorSurvey& survey, const std::vector<MavenMirror>& mirrors,
                 const std::vector<MavenRepository>& repositories);
/// Writes an init script, which replaces a build's repositories as Maven would.
void point_gradle(MirrorSurvey& survey, const std::vector<MavenMirror>& mirrors);

}  // namespace sandbox::environment

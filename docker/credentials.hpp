#pragma once

#include <string>
#include <vector>

#include "core/model/settings.hpp"

namespace sandbox::docker {

inline constexpr const char* kDockerHub = "docker.io";

/// What the user has stored for one registry.
struct Login {
  std::string registry;
  /// The value of `X-Registry-Auth`; empty if there is no login.
  std::string header;
  /// The file or the helper that was asked.
  std::string source;
  /// Why the source could not tell, if it could not. Holds no secret.
  std::string problem;
  /// Each form in which an engine or a registry might repeat the login.
  std::vector<std::string> secrets;

  /// `text` without the secrets, or any telling part of one.
  std::string redact(std::string_view text) const;
};

/// The host, with its port, that serves an image of this name.
std::string registry_of(const std::string& image_name);

/// Looks where the docker command does, and may run a credential helper. A source that is broken gives a
/// `problem` and no error, since a public image needs no login.
Login find_login(const std::string& registry, const Settings& settings);

}  // namespace sandbox::docker

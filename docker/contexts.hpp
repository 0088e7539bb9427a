#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/model/settings.hpp"

namespace sandbox::docker {

/// Where one of the docker command's contexts leads.
struct Context {
  std::string host;
  /// The folder of its `ca.pem`, `cert.pem` and `key.pem`, if it has any of them.
  std::optional<std::string> certificates;
  bool skips_verification = false;
};

/// By name. One whose file is damaged is left out, so that it spoils no other.
std::map<std::string, Context> read_contexts(const Settings& settings);

}  // namespace sandbox::docker

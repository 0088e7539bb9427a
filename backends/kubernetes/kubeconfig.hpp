#pragma once

#include "backends/kubernetes/json.hpp"
#include "core/model/settings.hpp"

namespace sandbox::kubernetes {

/// One context of the user's kubeconfig.
struct Kubeconfig {
  std::string context;
  std::string name_space;
  /// As in the file, but every path in them is absolute.
  Json cluster;
  Json user;
};

/// Merges the files that `KUBECONFIG` lists, or reads `~/.kube/config`, as kubectl does. With no `context` it
/// takes the current one. Throws `ConfigError`.
Kubeconfig read_kubeconfig(const Settings& settings, const std::optional<std::string>& context);

}  // namespace sandbox::kubernetes

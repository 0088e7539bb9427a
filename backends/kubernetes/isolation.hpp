#pragma once

#include "backends/kubernetes/cluster.hpp"
#include "core/backend/backend.hpp"

namespace sandbox::kubernetes {

/// Cuts one pod off, and proves it, since many clusters accept a NetworkPolicy and ignore it. Each step
/// throws UNSUPPORTED if the pod would keep a way out.
class Isolation {
 public:
  /// Makes the policy, which must be there before the pod.
  Isolation(Cluster& cluster, const SandboxSpec& spec);
  Isolation(const Isolation&) = delete;
  Isolation& operator=(const Isolation&) = delete;
  ~Isolation();

  /// For the pod as the cluster admitted it. The witness starts alongside.
  void begin(const Json& pod);
  /// For the pod once it has its guest.
  void prove(const Json& pod);

 private:
  Error unsupported(const std::string& cause, const std::string& fix) const;

  Cluster& cluster_;
  const SandboxSpec& spec_;
  std::string witness_;
};

}  // namespace sandbox::kubernetes

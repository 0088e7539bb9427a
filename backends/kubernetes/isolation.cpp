#include "backends/kubernetes/isolation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "backends/kubernetes/delivery.hpp"
#include "backends/kubernetes/hardening.hpp"
#include "backends/kubernetes/labels.hpp"
#include "backends/kubernetes/pod_exec.hpp"
#include "backends/kubernetes/pod_state.hpp"
#include "core/base/log.hpp"
#include "core/base/text.hpp"
#include "guest/shared/witness.hpp"

namespace sandbox::kubernetes {
namespace {

bool allows_anything(const Json& policy) {
  const auto types = field<Strings>(policy, "/spec/policyTypes");
  return (std::ranges::count(types, "Egress") > 0 && !list_at(policy, "/spec/egress").empty()) ||
         (std::ranges::count(types, "Ingress") > 0 && !list_at(policy, "/spec/ingress").empty());
}

/// Whether a label selector takes a pod. One that cannot be read does.
bool selects(const Json& selector, const Json& pod) {
  using Labels = std::map<std::string, std::string>;
  const auto labels = field<Labels>(pod, "/metadata/labels");
  const auto meets = [&](const Json& expression) {
    const auto label = labels.find(text_at(expression, "/key"));
    const auto test = text_at(expression, "/operator");
    const bool exists = label != labels.end();
    const bool is_listed =
        exists && std::ranges::count(field<Strings>(expression, "/values"), label->second) > 0;
    if (test == "In" || test == "NotIn") return is_listed == (test == "In");
    return (test != "Exists" && test != "DoesNotExist") || exists == (test == "Exists");
  };
  return std::ranges::includes(labels, field<Labels>(selector, "/matchLabels")) &&
         std::ranges::all_of(list_at(selector, "/matchExpressions"), meets);
}

}  // namespace

Isolation::Isolation(Cluster& cluster, const SandboxSpec& spec) : cluster_(cluster), spec_(spec) {
  const auto response = cluster.send("POST", "networkpolicies", policy_request(spec.ref, cluster.instance()));
  try {
    expect(response, fmt::format("create the NetworkPolicy that network mode '{}' needs",
                                 name_of(spec.ref.network_mode)));
  } catch (Error& error) {
    if (response.status == kForbidden && error.code == ErrorCode::sandbox_backend_error)
      error.code = ErrorCode::unsupported;
    throw;
  }
}

Isolation::~Isolation() {
  if (witness_.empty()) return;
  try {
    // Not by force: its policy must hold until it has ended.
    cluster_.send("DELETE", pod_path(witness_));
  } catch (const std::exception& error) {
    log::warning("witness_not_removed", {{"engine_id", witness_}, {"reason", error.what()}});
  }
}

void Isolation::begin(const Json& pod) {
  const auto& ref = spec_.ref;
  // Policies add up, and the witness sees one path only.
  for (const auto& policy : items_in(cluster_.send("GET", "networkpolicies"), "list network policies")) {
    const auto name = text_at(policy, "/metadata/name");
    if (name == object_name(ref) || !allows_anything(policy) ||
        !selects(field<Json>(policy, "/spec/podSelector"), pod))
      continue;
    throw unsupported(
        fmt::format("the NetworkPolicy '{}' would let traffic through", name),
        fmt::format(
            "to have it select only pods with {}=enabled, or to give sandboxes a namespace of their own",
            kNetwork));
  }
  const auto witness = expect(cluster_.send("POST", "pods", witness_request(cluster_, ref, pod)),
                              "create the second pod, which shows for a moment that the network is cut");
  witness_ = text_at(witness, "/metadata/name");
}

void Isolation::prove(const Json& pod) {
  if (spec_.progress) spec_.progress({"Checking that the network is cut"});
  await_start(cluster_, {witness_}, spec_);
  deliver_guest(cluster_, {witness_});
  const auto witness = cluster_.await_pod(witness_, cluster_.timeout(), [](const Json& seen) {
    return !list_at(seen, "/status/podIPs").empty();
  });
  const auto addresses = list_at(witness, "/status/podIPs");
  if (addresses.empty())
    throw unsupported("the cluster gave a pod no address", "to look at its network plugin");
  // A plugin may enforce a policy in one family of addresses only.
  for (const auto& address : addresses) {
    const auto verdict = PodCommand(cluster_, {text_at(pod, "/metadata/name")},
                                    {kGuestPath, "reach", text_at(address, "/ip")}, "try its network")
                             .finish();
    if (trim(verdict) == guest::kEnforced) continue;
    throw trim(verdict) == guest::kIgnored
        ? unsupported("it accepted a NetworkPolicy, yet let a forbidden connection through",
                      "for a network plugin that enforces NetworkPolicy, such as Calico or Cilium")
        : unsupported(
              "two pods could not connect where their NetworkPolicy allows it, so nothing shows that it "
              "bites",
              fmt::format("to let pods with the same {} label reach each other on TCP port {}", kCell,
                          guest::kAllowedPort));
  }
}

Error Isolation::unsupported(const std::string& cause, const std::string& fix) const {
  const auto mode = name_of(spec_.ref.network_mode);
  return {ErrorCode::unsupported,
          fmt::format("Network mode '{}' cannot be kept on this cluster: {}. Ask the user {}. Mode 'enabled' "
                      "works, with whatever network the cluster gives a pod.",
                      mode, cause, fix),
          {{"network_mode", mode}, {"reason", cause}}};
}

}  // namespace sandbox::kubernetes

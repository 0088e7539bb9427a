#include "backends/kubernetes/hardening.hpp"

#include <cmath>

#include <fmt/format.h>

#include "backends/kubernetes/labels.hpp"
#include "backends/kubernetes/pod_state.hpp"
#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/model/run.hpp"
#include "guest/shared/messages.hpp"
#include "guest/shared/witness.hpp"

namespace sandbox::kubernetes {
namespace {

/// If no server ever brings the guest, the pod ends by itself.
constexpr const char* kAwaitGuest = R"sh(n=0
until [ -x "$0" ]; do
  [ "$((n += 1))" -le 20000 ] || exit 0
  sleep 0.03 2>/dev/null || sleep 1 || exit
done
unset PWD OLDPWD SHLVL
exec "$0" "$@" >/dev/null)sh";

Json resources(const Limits& limits, const Settings& settings) {
  const auto share = [&](std::int64_t whole) {
    return std::max<std::int64_t>(1, whole * settings.cluster.request_percent / 100);
  };
  const auto millicores = std::llround(limits.cpu * 1000);
  Json resources{
      {"limits", {{"cpu", fmt::format("{}m", millicores)}, {"memory", std::to_string(limits.memory_bytes)}}},
      {"requests",
       {{"cpu", fmt::format("{}m", share(millicores))},
        {"memory", std::to_string(share(limits.memory_bytes))}}}};
  if (settings.max_disk_bytes > 0)
    resources["limits"]["ephemeral-storage"] = std::to_string(settings.max_disk_bytes);
  // A node that runs short first evicts the pods that hold more than they requested.
  resources["requests"]["ephemeral-storage"] = std::to_string(share(disk_bytes(settings)));
  return resources;
}

/// Zero bytes of memory stands for the node's disk.
void add_folder(Json& spec, const std::string& name, std::string_view path, std::int64_t memory_bytes = 0,
                std::size_t container = 0) {
  const auto medium = memory_bytes == 0
                          ? Json::object()
                          : Json{{"medium", "Memory"}, {"sizeLimit", std::to_string(memory_bytes)}};
  spec["volumes"].push_back({{"name", name}, {"emptyDir", medium}});
  spec["containers"][container]["volumeMounts"].push_back({{"name", name}, {"mountPath", path}});
}

Json node_choice(const GuestPrograms& guests) {
  auto architectures = Json::array();
  for (const auto& guest : guests) architectures.push_back(guest.architecture);
  const Json term{
      {"matchExpressions",
       Json::array({{{"key", "kubernetes.io/arch"}, {"operator", "In"}, {"values", architectures}}})}};
  return {{"requiredDuringSchedulingIgnoredDuringExecution", {{"nodeSelectorTerms", Json::array({term})}}}};
}

Json pod_spec(const std::string& image, const Strings& guest_arguments, const Privileges& privileges,
              const Limits& limits, const Settings& settings, const GuestPrograms& guests) {
  const Json container{{"name", settings.cluster.container_name},
                       {"image", image},
                       {"imagePullPolicy", "IfNotPresent"},
                       {"command", {"sh", "-c", kAwaitGuest, kGuestPath}},
                       {"args", guest_arguments},
                       {"terminationMessagePolicy", "FallbackToLogsOnError"},
                       {"resources", resources(limits, settings)},
                       {"securityContext",
                        {{"privileged", false},
                         {"allowPrivilegeEscalation", !privileges.no_new_privileges},
                         {"capabilities", {{"drop", privileges.dropped}, {"add", privileges.added}}}}}};
  Json spec{{"containers", Json::array({container})},
            {"automountServiceAccountToken", false},
            {"enableServiceLinks", false},
            {"terminationGracePeriodSeconds", 1},
            {"nodeSelector", {{"kubernetes.io/os", "linux"}}},
            {"affinity", {{"nodeAffinity", node_choice(guests)}}},
            // The guest is root, and drops to the sandbox's user for each command.
            {"securityContext",
             {{"runAsUser", 0}, {"runAsGroup", 0}, {"seccompProfile", {{"type", "RuntimeDefault"}}}}}};
  if (settings.runtime) spec["runtimeClassName"] = *settings.runtime;
  add_folder(spec, "guest", parent_of(kGuestPath));
  return spec;
}

/// Only an init container can write to the workspace then, and it has ended before the sandbox starts.
void make_workspace_read_only(Json& spec, const SandboxRef& ref) {
  auto loader = spec["containers"][0];
  loader["name"] = kLoader;
  // If its node restarts, it runs again, and ends after this many milliseconds.
  loader["args"] = Strings{"pod", "60000"};
  // It has a guest of its own, which no command can replace.
  spec["volumes"].push_back({{"name", kLoader}, {"emptyDir", Json::object()}});
  loader["volumeMounts"] = Json::array({{{"name", kLoader}, {"mountPath", parent_of(kGuestPath)}},
                                        {{"name", "workspace"}, {"mountPath", ref.workspace_path}}});
  spec["initContainers"] = Json::array({loader});
  for (auto& mount : spec["containers"][0]["volumeMounts"]) {
    if (mount.at("name") == "workspace") mount["readOnly"] = true;
  }
}

/// It runs the sandbox's guest, which it cannot change.
void add_service(Json& spec, const std::string& role, const std::string& image, const Limits& limits) {
  const auto name = container_of_role(role);
  auto service = spec["containers"][0];
  service["name"] = name;
  service["image"] = image;
  service["args"] = Strings{"pod", "0", wire::kBesideSandbox};
  service.erase("workingDir");
  service["volumeMounts"] =
      Json::array({{{"name", "guest"}, {"mountPath", parent_of(kGuestPath)}, {"readOnly", true}}});
  spec["containers"].push_back(std::move(service));
  const auto position = spec["containers"].size() - 1;
  add_folder(spec, name + "-private", wire::kPrivateFolder, kMiB, position);
  add_folder(spec, name + "-shm", "/dev/shm", shm_bytes(limits), position);
}

Json pod_of(Json metadata, const Json& spec) {
  // A mesh's sidecar would share the pod's network, and bring its own way out.
  metadata["labels"]["sidecar.istio.io/inject"] = "false";
  metadata["annotations"]["linkerd.io/inject"] = "disabled";
  return {{"apiVersion", "v1"}, {"kind", "Pod"}, {"metadata", metadata}, {"spec", spec}};
}

/// A small pod that runs the guest once, in the image of the sandbox's `pod`.
Json helper_spec(const Cluster& cluster, const SandboxRef& ref, const Json& pod, const char* guest_role) {
  auto small = cluster.settings();
  small.cluster.request_percent = 5;
  small.max_disk_bytes = std::min(small.max_disk_bytes, 16 * kMiB);
  const Limits limits{.cpu = std::min(ref.limits.cpu, 0.5),
                      .memory_bytes = std::min(ref.limits.memory_bytes, 128 * kMiB)};
  auto spec =
      pod_spec(text_at(pod, "/spec/containers/0/image"), {guest_role}, {}, limits, small, cluster.guests());
  spec["restartPolicy"] = "Never";
  // That node has the images.
  const Json beside{{"labelSelector", {{"matchLabels", {{kCell, ref.experiment_id}}}}},
                    {"topologyKey", "kubernetes.io/hostname"}};
  spec["affinity"]["podAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"] =
      Json::array({{{"weight", 100}, {"podAffinityTerm", beside}}});
  return spec;
}

/// It is under the NetworkPolicy of the sandbox's `pod`, and goes with that pod at the latest.
Json helper_of(const Json& pod, const std::string& name, const SandboxRef& ref, const Json& spec) {
  const Json owner{{"apiVersion", "v1"},
                   {"kind", "Pod"},
                   {"name", text_at(pod, "/metadata/name")},
                   {"uid", text_at(pod, "/metadata/uid")}};
  return pod_of(
      {{"name", name}, {"labels", {{kCell, ref.experiment_id}}}, {"ownerReferences", Json::array({owner})}},
      spec);
}

}  // namespace

std::int64_t disk_bytes(const Settings& settings) {
  return settings.max_disk_bytes > 0 ? settings.max_disk_bytes : Settings().max_disk_bytes;
}

Json pod_request(const Cluster& cluster, const SandboxRef& ref, bool asks_for_whole_disk) {
  const auto& settings = cluster.settings();
  auto [privileges, arguments] = grant_for(ref, settings);
  // For a guest that has restarted, and so cannot know to what a run has extended its time.
  const auto patience = ref.identifier
                            ? std::max<std::chrono::milliseconds>(settings.runs.max_ttl, ref.idle_limit)
                            : ref.idle_limit;
  arguments.insert(arguments.begin(), {"pod", std::to_string(patience.count())});
  auto spec = pod_spec(ref.base_image, arguments, privileges, ref.limits, settings, cluster.guests());
  // So an OOM keeps the workspace, and a guest whose time is up stays down.
  spec["restartPolicy"] = "OnFailure";
  // For the guest's name server, and the ports of allowed hosts. Every Pod Security level permits it, but a
  // cluster may refuse any sysctl under gVisor.
  if (const auto runtime = settings.runtime.value_or(""); runtime != "gvisor" && runtime != "runsc") {
    spec["securityContext"]["sysctls"] =
        Json::array({{{"name", "net.ipv4.ip_unprivileged_port_start"}, {"value", "0"}}});
  }
  spec["containers"][0]["workingDir"] = ref.workspace_path;
  add_folder(spec, "workspace", ref.workspace_path);
  add_folder(spec, "private", wire::kPrivateFolder, 2 * kMiB);
  add_folder(spec, "tmp", "/tmp", settings.tmp_is_in_memory ? tmp_bytes(ref.limits, settings) : 0);
  add_folder(spec, "shm", "/dev/shm", shm_bytes(ref.limits));
  if (ref.identifier) add_folder(spec, "artifacts", kArtifactsPath);
  if (ref.is_read_only) make_workspace_read_only(spec, ref);
  if (asks_for_whole_disk) {
    spec["containers"][0]["resources"]["requests"]["ephemeral-storage"] =
        std::to_string(disk_bytes(settings));
  }
  for (const auto& [role, image] : ref.service_images) add_service(spec, role, image, ref.limits);
  auto metadata = pod_metadata(ref, settings, cluster.instance());
  // Its files are nowhere else.
  metadata["annotations"].update(
      {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}, {"karpenter.sh/do-not-disrupt", "true"}});
  return pod_of(std::move(metadata), spec);
}

bool is_held_to_its_request(const Json& pod, const Settings& settings) {
  const auto limit = text_at(pod, "/spec/containers/0/resources/limits/ephemeral-storage");
  return settings.cluster.request_percent < 100 && !limit.empty() &&
         limit == text_at(pod, "/spec/containers/0/resources/requests/ephemeral-storage");
}

Json witness_request(const Cluster& cluster, const SandboxRef& ref, const Json& pod) {
  return helper_of(pod, object_name(ref) + "-witness", ref, helper_spec(cluster, ref, pod, "witness"));
}

std::string container_of_role(const std::string& role) { return "service-" + sha256_of(role).substr(0, 8); }

Json inspection_request(const Cluster& cluster, const SandboxRef& service, const Json& pod,
                        const Strings& command, const Strings& arguments) {
  auto spec = helper_spec(cluster, service, pod, "gate");
  auto& held = spec["containers"][0];
  auto loader = held;
  loader["name"] = kLoader;
  loader["securityContext"].update({{"runAsUser", 0}, {"runAsGroup", 0}});
  held.update({{"image", service.base_image},
               {"command", command},
               {"args", arguments},
               {"env", Json::array({{{"name", "LD_PRELOAD"}, {"value", wire::kGatePath}}})}});
  spec["initContainers"] = Json::array({loader});
  // So that the image's own user shows.
  for (const auto* key : {"runAsUser", "runAsGroup"}) spec["securityContext"].erase(key);
  const auto name = "sandbox-inspection-" + new_id(kJobPrefix).substr(kJobPrefix.size());
  return helper_of(pod, name, service, spec);
}

Json policy_request(const SandboxRef& ref, const std::string& instance) {
  const Json cell{{"matchLabels", {{kCell, ref.experiment_id}}}};
  const auto peers = Json::array({{{"podSelector", cell}}});
  const auto allowed_and = [](std::uint16_t port) {
    return Json::array(
        {{{"protocol", "TCP"}, {"port", guest::kAllowedPort}}, {{"protocol", "TCP"}, {"port", port}}});
  };
  return {{"apiVersion", "networking.k8s.io/v1"},
          {"kind", "NetworkPolicy"},
          {"metadata", {{"name", object_name(ref)}, {"labels", owner_labels(ref, instance)}}},
          {"spec",
           {{"podSelector", cell},
            {"policyTypes", Strings{"Ingress", "Egress"}},
            {"ingress", Json::array({{{"from", peers}, {"ports", allowed_and(guest::kNoWayOutPort)}}})},
            {"egress", Json::array({{{"to", peers}, {"ports", allowed_and(guest::kNoWayInPort)}}})}}}};
}

}  // namespace sandbox::kubernetes

#include "backends/kubernetes/labels.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "backends/kubernetes/pod_state.hpp"
#include "core/backend/labels.hpp"
#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/base/url.hpp"
#include "core/policy/runs.hpp"

namespace sandbox::kubernetes {
namespace {

using namespace sandbox::labels;

/// An annotation, as the project and the user are, since a label could not hold them.
constexpr const char* kWholeIdentifier = "sandbox-mcp.identifier";

/// One of mcp-sandboxd's.
std::string prefixed(const Settings& settings, const char* name) {
  return settings.cluster.label_prefix + "/" + name;
}

/// Also safe in a selector.
std::string label_value(const std::string& text) {
  static const RE2 fitting(R"([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)");
  return RE2::FullMatch(text, fitting) ? text : "sha256." + sha256_of(text).substr(0, 40);
}

using Entries = std::map<std::string, std::string>;

std::string label(const Json& object, const std::string& name) {
  return field<Entries>(object, "/metadata/labels")[name];
}
std::string annotation(const Json& object, const std::string& name) {
  return field<Entries>(object, "/metadata/annotations")[name];
}

std::optional<LabelledSandbox> read_sandbox(const Json& pod, Cluster& cluster) {
  const auto& settings = cluster.settings();
  const auto theirs = [&](const char* name) { return label(pod, prefixed(settings, name)); };
  const bool is_ours = !experiment_of(pod).empty();
  if (theirs("role") != "sandbox" || theirs("identifier").empty() ||
      (is_ours && label(pod, kProfile) != profile_label(true))) {
    return std::nullopt;
  }
  const auto name = text_at(pod, "/metadata/name");
  const auto created_at =
      parse_unix_ms(theirs("created-at-unix-ms"))
          .value_or(parse_time(text_at(pod, "/metadata/creationTimestamp")).value_or(Timestamp()));
  return LabelledSandbox{
      .identifier = is_ours ? annotation(pod, kWholeIdentifier) : theirs("identifier"),
      .image = text_at(pod, "/spec/containers/0/image"),
      .sandbox = {.container_id = name,
                  .engine = cluster.address(),
                  .image_id = text_at(container_status(pod, settings), "/imageID"),
                  .network = label(pod, kNetwork),
                  .user = is_ours ? annotation(pod, kUser) : kRunUser,
                  .name = name,
                  .policy_fingerprint = theirs("policy-fingerprint")},
      .created_at = created_at,
      .expires_at =
          parse_unix_ms(theirs("expires-at-unix-ms")).value_or(created_at + settings.runs.default_ttl)};
}

EngineObject read_pod(const Json& pod, Cluster& cluster) {
  return {.id = text_at(pod, "/metadata/name"),
          .experiment_id = experiment_of(pod),
          .is_stopped = has_ended(pod),
          .labelled = read_sandbox(pod, cluster),
          .role = label(pod, kContainerRole)};
}

}  // namespace

std::string object_name(const SandboxRef& ref) {
  return "sandbox-" + ref.experiment_id.substr(kExperimentPrefix.size()) +
         (ref.role.empty() ? "" : "-" + ref.role);
}

std::string experiment_of(const Json& object) { return label(object, kExperimentId); }

Json owner_labels(const SandboxRef& ref, const std::string& instance) {
  return {{kManaged, "true"}, {kInstance, label_value(instance)}, {kExperimentId, ref.experiment_id}};
}

Json pod_metadata(const SandboxRef& ref, const Settings& settings, const std::string& instance) {
  auto labels = owner_labels(ref, instance);
  labels.update({{kCell, ref.experiment_id}, {kNetwork, name_of(ref.network_mode)}});
  if (!ref.role.empty()) labels[kContainerRole] = ref.role;
  Json annotations{{kProject, ref.project_name}};
  if (ref.identifier) {
    labels.update(
        {{kProfile, profile_label(settings.runs.goes_by_labels)},
         {prefixed(settings, "role"), "sandbox"},
         {prefixed(settings, "identifier"), label_value(*ref.identifier)},
         {prefixed(settings, "created-at-unix-ms"), format_unix_ms(ref.created_at)},
         {prefixed(settings, "expires-at-unix-ms"), format_unix_ms(ref.expires_at.value_or(ref.created_at))},
         {prefixed(settings, "policy-fingerprint"), ref.sandbox->policy_fingerprint}});
    annotations.update({{kUser, ref.sandbox->user}, {kWholeIdentifier, *ref.identifier}});
  }
  return {{"name", ref.sandbox->container_id}, {"labels", labels}, {"annotations", annotations}};
}

std::vector<EngineObject> list_objects(Cluster& cluster, const std::optional<std::string>& experiment_id) {
  // A sandbox that was found by label has the instance of the server that made it.
  const auto query =
      "?labelSelector=" + url_encode(fmt::format("{}={}", experiment_id ? kExperimentId : kInstance,
                                                 label_value(experiment_id.value_or(cluster.instance()))));
  // Policies first, so that none is listed whose pod is not.
  const auto policies = cluster.send("GET", "networkpolicies" + query);
  std::vector<EngineObject> objects;
  for (const auto& pod : items_in(cluster.send("GET", "pods" + query)))
    objects.push_back(read_pod(pod, cluster));
  // A server whose sandboxes all have the network needs no right to these.
  if (policies.status == kForbidden) return objects;
  for (const auto& policy : items_in(policies)) {
    objects.push_back(
        {EngineObject::Kind::network, text_at(policy, "/metadata/name"), experiment_of(policy)});
  }
  return objects;
}

std::vector<EngineObject> list_labelled(Cluster& cluster, const std::optional<std::string>& identifier) {
  const auto& settings = cluster.settings();
  auto selector = prefixed(settings, "role") + "=sandbox";
  if (identifier)
    selector += fmt::format(",{}={}", prefixed(settings, "identifier"), label_value(*identifier));
  std::vector<EngineObject> objects;
  for (const auto& pod : items_in(cluster.send("GET", "pods?labelSelector=" + url_encode(selector)))) {
    auto object = read_pod(pod, cluster);
    const bool is_anothers = !object.experiment_id.empty() && settings.instance_id &&
                             label(pod, kInstance) != label_value(*settings.instance_id);
    if (object.labelled && !is_anothers && !is_being_deleted(pod)) objects.push_back(std::move(object));
  }
  std::ranges::sort(objects, std::greater(),
                    [](const auto& object) { return object.labelled.value().created_at; });
  return objects;
}

}  // namespace sandbox::kubernetes

#include "docker/labels.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/backend/labels.hpp"
#include "core/base/ids.hpp"
#include "core/base/url.hpp"
#include "core/policy/runs.hpp"

namespace sandbox::docker {
namespace {

using namespace sandbox::labels;

/// `true` on the image and its id on the container, so that a user's commit of the container is no own image.
constexpr const char* kOwnImage = "sandbox-mcp.own-image";
constexpr const char* kCourier = "sandbox-mcp.courier";

// mcp-sandboxd's.
constexpr const char* kRole = "mcp.role";
constexpr const char* kIdentifier = "mcp.identifier";
constexpr const char* kCreatedAt = "mcp.created_at_unix_ms";
constexpr const char* kExpiresAt = "mcp.expires_at_unix_ms";
constexpr const char* kImage = "mcp.image";
constexpr const char* kFingerprint = "mcp.policy_fingerprint";

constexpr const char* kContainers = "/containers/json?all=1&filters=";

std::string label(const Json& item, const char* name) {
  return text_at(item, fmt::format("/Labels/{}", name));
}

Timestamp engine_time(const Json& container) {
  return Timestamp(std::chrono::seconds(field<std::uint32_t>(container, "/Created")));
}

std::optional<LabelledSandbox> read_sandbox(const Json& container, Engine& engine) {
  const bool is_ours = !label(container, kExperimentId).empty();
  if (label(container, kRole) != "sandbox" || label(container, kIdentifier).empty() ||
      (is_ours && label(container, kProfile) != profile_label(true))) {
    return std::nullopt;
  }
  const auto name = text_at(container, "/Names/0");
  const auto created_at = parse_unix_ms(label(container, kCreatedAt)).value_or(engine_time(container));
  return LabelledSandbox{.identifier = label(container, kIdentifier),
                         .image = label(container, kImage),
                         .sandbox = {.container_id = text_at(container, "/Id"),
                                     .engine = engine.host(),
                                     .image_id = text_at(container, "/ImageID"),
                                     .network = text_at(container, "/HostConfig/NetworkMode"),
                                     .user = is_ours ? label(container, kUser) : kRunUser,
                                     .name = name.substr(name.starts_with('/') ? 1 : 0),
                                     .policy_fingerprint = label(container, kFingerprint)},
                         .created_at = created_at,
                         .expires_at = parse_unix_ms(label(container, kExpiresAt))
                                           .value_or(created_at + engine.settings().runs.default_ttl)};
}

EngineObject read_container(const Json& container, Engine& engine) {
  const auto own_image = label(container, kOwnImage);
  return {.id = text_at(container, "/Id"),
          .experiment_id = label(container, kExperimentId),
          .is_stopped = text_at(container, "/State") == "exited",
          .labelled = read_sandbox(container, engine),
          .own_image = own_image == text_at(container, "/ImageID") ? own_image : "",
          .role = label(container, kCourier) == "true" ? kCourierRole : label(container, kContainerRole)};
}

net::HttpResponse ask_for_labelled(Engine& engine, const std::string& path,
                                   const std::map<std::string, std::string>& labels) {
  auto wanted = Json::array();
  for (const auto& [name, value] : labels) wanted.push_back(to_utf8(fmt::format("{}={}", name, value)));
  return engine.send("GET", path + url_encode(Json{{"label", wanted}}.dump()));
}

Json fetch_listing(Engine& engine, const std::string& path,
                   const std::map<std::string, std::string>& labels) {
  auto listing = expect(ask_for_labelled(engine, path, labels), "list sandboxes");
  // Taking it for an empty list would report a sandbox as gone.
  if (!listing.is_array()) {
    throw net::backend_error("Docker's list of sandboxes is no list. Check the engine, and call again.");
  }
  return listing;
}

}  // namespace

Json owner_labels(const SandboxRef& ref, const std::string& instance) {
  return {{kManaged, "true"},
          {kProject, ref.project_name},
          {kInstance, instance},
          {kExperimentId, ref.experiment_id}};
}

Json container_labels(const SandboxRef& ref, const RunSettings& runs, const std::string& instance,
                      const std::string& own_image) {
  auto labels = owner_labels(ref, instance);
  if (!ref.role.empty()) labels[kContainerRole] = ref.role;
  if (!ref.identifier) return labels;
  // Each is set even if empty, or the image's would show through.
  labels.update({{kProfile, profile_label(runs.goes_by_labels)},
                 {kUser, ref.sandbox->user},
                 {kOwnImage, own_image},
                 {kRole, "sandbox"},
                 {kIdentifier, *ref.identifier},
                 {kCreatedAt, format_unix_ms(ref.created_at)},
                 {kExpiresAt, format_unix_ms(ref.expires_at.value_or(ref.created_at))},
                 {kImage, ref.base_image},
                 {kFingerprint, ref.sandbox->policy_fingerprint}});
  return labels;
}

Json courier_labels(const SandboxRef& ref, const std::string& instance) {
  auto labels = owner_labels(ref, instance);
  labels[kCourier] = "true";
  return labels;
}

Json own_image_labels(const SandboxRef& ref, const std::string& instance) {
  auto labels = owner_labels(ref, instance);
  // A commit keeps the container's labels, which would make a sandbox of any container from this image.
  labels.update({{kOwnImage, "true"}, {kRole, "image"}});
  return labels;
}

Json snapshot_labels(const std::string& instance) {
  // Or a sweep would take a container that the user starts from this image for an orphan.
  return {{kInstance, ""}, {kExperimentId, ""}, {kCourier, ""}, {kSnapshotOf, instance}};
}

std::vector<EngineObject> list_containers_on(Engine& engine, const std::string& image_id) {
  std::vector<EngineObject> objects;
  for (const auto& container : fetch_listing(engine, kContainers, {{kInstance, engine.instance()}})) {
    if (text_at(container, "/ImageID") == image_id) objects.push_back(read_container(container, engine));
  }
  return objects;
}

std::vector<EngineObject> list_snapshots(Engine& engine) {
  std::vector<EngineObject> objects;
  for (const auto& image :
       fetch_listing(engine, "/images/json?filters=", {{kSnapshotOf, engine.instance()}})) {
    // What the user builds on a snapshot has its labels, but not its name.
    for (const auto& tag : field<std::vector<std::string>>(image, "/RepoTags")) {
      const auto id = tag.substr(tag.rfind(':') + 1);
      if (id_number(snapshot_of_part(id), kSnapshotPrefix) && tag.ends_with(snapshot_image(id)))
        objects.push_back({EngineObject::Kind::snapshot, id});
    }
  }
  return objects;
}

std::vector<EngineObject> list_objects(Engine& engine, const std::optional<std::string>& experiment_id) {
  // A sandbox that was found by label has the instance of the server that made it.
  std::map<std::string, std::string> labels;
  experiment_id ? labels.emplace(kExperimentId, *experiment_id)
                : labels.emplace(kInstance, engine.instance());
  std::vector<EngineObject> objects;
  for (const auto& container : fetch_listing(engine, kContainers, labels)) {
    objects.push_back(read_container(container, engine));
  }
  // A volume goes with the container that made it, unless a courier still holds it. Podman removes no
  // container whose network another shares.
  std::ranges::partition(objects, [](const EngineObject& it) { return !it.role.empty(); });
  for (const auto& network : fetch_listing(engine, "/networks?filters=", labels)) {
    objects.push_back({EngineObject::Kind::network, text_at(network, "/Id"), label(network, kExperimentId)});
  }
  // A proxy may forbid volumes, and then none was made.
  if (const auto response = ask_for_labelled(engine, "/volumes?filters=", labels);
      response.status != kNotFound && response.status != kForbidden) {
    for (const auto& volume : list_at(expect(response, "list volumes"), "/Volumes")) {
      objects.push_back({EngineObject::Kind::volume, text_at(volume, "/Name"), label(volume, kExperimentId)});
    }
  }
  // Only then are containers taken over, and an engine is slow to list their images.
  if (!engine.settings().runs.goes_by_labels) return objects;
  labels.emplace(kOwnImage, "true");
  for (const auto& image : fetch_listing(engine, "/images/json?all=1&filters=", labels)) {
    const auto id = text_at(image, "/Id");
    if (std::ranges::count(objects, id, &EngineObject::own_image) > 0) continue;
    objects.push_back({.experiment_id = label(image, kExperimentId), .own_image = id});
  }
  return objects;
}

std::vector<EngineObject> list_labelled(Engine& engine, const std::optional<std::string>& identifier) {
  std::map<std::string, std::string> labels{{kRole, "sandbox"}};
  if (identifier) labels.emplace(kIdentifier, *identifier);
  const auto& instance = engine.settings().instance_id;
  // The engine counts in seconds, so the label breaks a tie. A guest marks the later half of a take-over.
  std::multimap<std::tuple<Timestamp, Timestamp, bool>, EngineObject, std::greater<>> by_age;
  for (const auto& container : fetch_listing(engine, kContainers, labels)) {
    auto object = read_container(container, engine);
    const auto state = text_at(container, "/State");
    const bool has_guest = !object.experiment_id.empty();
    if (!object.labelled || state == "removing") continue;
    if (has_guest && instance && label(container, kInstance) != *instance) continue;
    // Or one that never started would wait for ever for its guest to stop it.
    object.is_stopped = state == "exited" || state == "created" || state == "dead";
    const std::tuple age{engine_time(container), object.labelled->created_at, has_guest};
    by_age.emplace(age, std::move(object));
  }
  std::vector<EngineObject> objects;
  objects.reserve(by_age.size());
  for (auto& [age, object] : by_age) objects.push_back(std::move(object));
  return objects;
}

}  // namespace sandbox::docker

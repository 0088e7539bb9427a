#include "docker/snapshots.hpp"

#include <fmt/format.h>

#include "core/backend/confinement.hpp"
#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/url.hpp"
#include "docker/delivery.hpp"
#include "docker/flat_copy.hpp"
#include "docker/hardening.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"
#include "docker/pauses.hpp"
#include "docker/podman.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

/// A commit has the container's user and entrypoint, which are the guest's, so this keeps the image's own.
constexpr const char* kOrigin = "sandbox-mcp.origin";

/// What was delivered just before a template's commit.
constexpr const char* kDelivered = "sandbox-mcp.delivered";

/// It names the snapshot, since every later copy inherits the label, whatever commands have done meanwhile.
std::string delivery_label(Engine& engine, const std::string& id, Tmp tmp) {
  return fmt::format("{} {} {}", id, sha256_of(engine.guest_program()), static_cast<int>(tmp));
}

std::string origin_label(const Json& snapshot) {
  return text_at(snapshot, fmt::format("/Config/Labels/{}", kOrigin));
}

Json part_of_config(const Json& object, const std::vector<std::string>& keys) {
  auto part = Json::object();
  for (const auto& key : keys) part[key] = field<Json>(object, "/Config/" + key);
  return part;
}

std::string origin_of(const Json& image) {
  return part_of_config(image, {"User", "Entrypoint", "Cmd", "WorkingDir"}).dump();
}

/// Docker refuses an image of over 125.
constexpr std::size_t kMostLayers = 100;

/// The image's own, which a commit leaves out. Parents come first.
std::vector<ImageVolume> volumes_to_copy(const Json& container) {
  std::vector<ImageVolume> volumes;
  for (const auto& mount : list_at(container, "/Mounts")) {
    const auto path = normalise_path(text_at(mount, "/Destination"));
    const auto name = text_at(mount, "/Name");
    const bool is_made_anew = path == wire::kPrivateFolder || path == parent_of(kGuestPath) ||
                              path == "/tmp" || name.starts_with(kVolumePrefix);
    if (text_at(mount, "/Type") == "volume" && !is_made_anew) volumes.push_back({path, name});
  }
  std::ranges::sort(volumes, {}, &ImageVolume::path);
  return volumes;
}

/// What a commit would give the image.
Json config_of(const Json& container, const std::vector<ImageVolume>& volumes, const Json& labels) {
  auto config =
      part_of_config(container, {"Env", "Labels", "ExposedPorts", "User", "Entrypoint", "WorkingDir"});
  for (const auto& volume : volumes) config["Volumes"][volume.path] = Json::object();
  config["Labels"].update(labels);
  return config;
}

std::string origin_for(const SandboxRef& ref, const Json& container, const Json& image) {
  // A fork may stand on the image that it all began with.
  const bool is_commit = ref.snapshot_id && text_at(image, "/Config/Entrypoint/0") == kGuestPath;
  if (!image.is_null()) return is_commit ? origin_label(image) : origin_of(image);
  const auto kept = origin_label(container);
  return kept.empty() ? Json{{"User", ref.sandbox->user}}.dump() : kept;
}

/// Returns false if the engine no longer has the layers under the container.
bool commit(Engine& engine, const SandboxRef& ref, const std::string& id, const Json& labels) {
  // Podman pauses only if it is told to, and cannot if it is rootless on cgroup v1.
  const auto found = engine.found();
  const bool can_pause = !found->is_podman || !field<bool>(found->info, "/Rootless") ||
                         text_at(found->info, "/CgroupVersion") != "1";
  const auto path = fmt::format("/commit?container={}&repo={}&tag={}&pause={}",
                                url_encode(ref.sandbox->container_id), kSnapshotRepository, id, can_pause);
  const auto response = engine.send_patiently("POST", path, {{"Labels", labels}});
  if (!response.succeeded() && complaint(response).find("content digest") != std::string::npos) return false;
  expect(response, "copy the sandbox's files");
  return true;
}

/// An older Podman ignores the labels and settings that come with a commit.
void require_commits(Engine& engine) { require_podman({4, 9, 3}, *engine.found(), "Forks and snapshots"); }

SavedSnapshot copy_to_image(Engine& engine, const SandboxRef& ref, const std::string& id, bool is_template) {
  require_commits(engine);
  const auto container = expect(inspect_unpaused(engine, ref), "inspect the container");
  const auto response = engine.send("GET", "/images/" + url_encode(ref.sandbox->image_id) + "/json");
  const auto image = expect_if_found(response, "inspect the sandbox's image").value_or(Json());
  auto labels = snapshot_labels(engine.instance());
  labels[kOrigin] = origin_for(ref, container, image);
  const auto volumes = volumes_to_copy(container);
  // An older one cannot export a volume.
  if (!volumes.empty())
    require_podman({5, 6, 0}, *engine.found(), "Forks and snapshots of an image with volumes");
  const bool may_add_layer =
      !image.is_null() && volumes.empty() && list_at(image, "/RootFS/Layers").size() < kMostLayers;

  // gVisor would not notice that its /tmp has been replaced.
  if (is_template && !image.is_null() && !uses_gvisor(engine.settings(), engine.found()->info)) {
    auto copy = ref;
    copy.snapshot_id = id;
    const auto tmp = first_tmp(copy, image, engine.settings());
    deliver_guest(engine, ref, tmp);
    labels[kDelivered] = delivery_label(engine, id, tmp);
  }

  const CopyMark mark(engine.settings(), ref);
  const bool is_layer = may_add_layer && commit(engine, ref, id, labels);
  if (!is_layer) copy_flat(engine, ref, volumes, config_of(container, volumes, labels), id);
  const auto added = field<std::int64_t>(inspect_snapshot(engine, id), "/Size") -
                     (is_layer ? field<std::int64_t>(image, "/Size") : 0);
  return {.size_bytes = std::max<std::int64_t>(added, 0)};
}

}  // namespace

void keep_origin(Json& container_request, const Json& image, const Json& engine_info) {
  if (list_at(engine_info, "/DriverStatus").dump().find("io.containerd.snapshotter") == std::string::npos) {
    return;
  }
  container_request["Labels"][kOrigin] = origin_of(image);
}

SavedSnapshot commit_snapshot(Engine& engine, const SandboxRef& ref, const std::string& id) {
  return copy_to_image(engine, ref, id, /*is_template=*/false);
}

SavedSnapshot commit_template(Engine& engine, const SandboxRef& ref, const std::string& id) {
  return copy_to_image(engine, ref, id, /*is_template=*/true);
}

OwnFilesWish describe_own_files(Engine& engine, const SandboxRef& ref) {
  // Or a fork would work one time, and not the next.
  require_commits(engine);
  const auto container = expect(inspect_unpaused(engine, ref), "inspect the container");
  if (!volumes_to_copy(container).empty()) throw net::backend_error("The image has volumes.");
  if (image_id_for(engine, ref) != ref.sandbox->image_id)
    throw net::backend_error("The image's name stands for another image now.");
  const auto created = parse_time(text_at(container, "/Created"));
  if (!created) throw net::backend_error("The engine does not tell when it made the container.");
  // The clock that dates files lags by up to a tick.
  return {.since = *created - std::chrono::milliseconds(20),
          .empties_tmp = !is_within(ref.workspace_path, "/tmp")};
}

std::string image_id_for(Engine& engine, const SandboxRef& ref) {
  const auto name = ref.snapshot_id ? snapshot_image(*ref.snapshot_id) : ref.base_image;
  return text_at(inspect_image(engine, name).value_or(Json::object()), "/Id");
}

bool is_ready_to_start(Engine& engine, const SandboxRef& ref, const Json& image) {
  const auto label = text_at(image, fmt::format("/Config/Labels/{}", kDelivered));
  return ref.snapshot_id && !label.empty() &&
         label == delivery_label(engine, *ref.snapshot_id, first_tmp(ref, image, engine.settings()));
}

Json inspect_snapshot(Engine& engine, const std::string& id) {
  auto image = inspect_image(engine, snapshot_image(id));
  if (!image) {
    throw Error(
        ErrorCode::snapshot_not_found,
        fmt::format(
            "The engine at {} does not have snapshot {}: its image was removed, or is on another engine. "
            "Set up again, and make a new one.",
            engine.host(), id),
        {{"snapshot", id}});
  }
  auto origin = parse_json(origin_label(*image));
  // Without it, commands would run as root whatever the first image said.
  if (!origin.is_object()) throw UnexpectedValue("/Config/Labels", origin);
  origin.update(part_of_config(*image, {"Volumes", "Labels"}));
  (*image)["Config"] = std::move(origin);
  return *image;
}

void remove_snapshot(Engine& engine, const std::string& id) {
  // By its tag: the engine keeps the layers for as long as another image builds on them, and no longer.
  expect_if_found(engine.send_patiently("DELETE", "/images/" + snapshot_image(id)),
                  "remove the snapshot's image");
}

}  // namespace sandbox::docker

#include "docker/snapshots.hpp"

#include <fmt/format.h>

#include "core/paths.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"

namespace sandbox::docker {
namespace {

/// A commit has the container's user and entrypoint, which are the guest's, so this keeps the image's own.
constexpr const char* kOrigin = "sandbox-mcp.origin";

std::string origin_label(const Json& snapshot) {
  return field<std::string>(snapshot, fmt::format("/Config/Labels/{}", kOrigin).c_str());
}

std::string origin_of(const Json& image) {
  auto origin = Json::object();
  for (const std::string key : {"User", "Entrypoint", "Cmd", "WorkingDir"}) {
    origin[key] = field<Json>(image, ("/Config/" + key).c_str(), nullptr);
  }
  return origin.dump();
}

std::vector<std::string> check_volumes(const Json& image, const Experiment& experiment) {
  std::vector<std::string> paths;
  const auto volumes = field(image, "/Config/Volumes", Json::object());
  for (const auto& [path, unused] : volumes.items()) {
    const auto folder = normalise_path(path);
    const auto& top = experiment.workspace_path;
    if (!experiment.is_bind_mounted() && (is_within(top, folder) || is_within(folder, top))) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format(
              "Image '{}' keeps {} in a volume, which no copy can hold, so the workspace would not be whole. "
              "Use replay_experiment, or another image.",
              experiment.base_image, folder),
          {{"path", folder}});
    }
    paths.push_back(folder);
  }
  if (paths.empty()) return {};
  return {fmt::format("The image keeps {} in a volume, so what was written there is not copied.",
                      join(paths, ", "))};
}

}  // namespace

SavedSnapshot commit_snapshot(Engine& engine, const Experiment& experiment, const std::string& id,
                              const std::string& instance) {
  const auto& sandbox = experiment.sandbox.value();
  const auto image = expect(engine.send("GET", "/images/" + url_encode(sandbox.image_id) + "/json"),
                            "inspect the sandbox's image");
  auto warnings = check_volumes(image, experiment);
  auto labels = snapshot_labels(instance);
  labels[kOrigin] = experiment.snapshot_id ? origin_label(image) : origin_of(image);
  const auto commit =
      engine.send_patiently("POST",
                            fmt::format("/commit?container={}&repo={}&tag={}",
                                        url_encode(sandbox.container_id), kSnapshotRepository, id),
                            {{"Labels", labels}});
  expect(commit, "copy the sandbox's files");
  const auto added =
      field<std::int64_t>(inspect_snapshot(engine, id), "/Size") - field<std::int64_t>(image, "/Size");
  return {std::max<std::int64_t>(added, 0), std::move(warnings)};
}

Json inspect_snapshot(Engine& engine, const std::string& id) {
  auto image = inspect_image(engine, snapshot_image(id));
  if (!image) {
    throw Error(
        ErrorCode::snapshot_not_found,
        fmt::format(
            "The engine at {} does not have snapshot {}: its image was removed, or is on another engine. "
            "Set up again, and make a new one.",
            engine.found()->health.docker_host.value_or(""), id),
        {{"snapshot", id}});
  }
  auto origin = parse_json(origin_label(*image));
  // Without it, commands would run as root whatever the first image said.
  if (!origin.is_object()) throw UnexpectedValue("/Config/Labels", origin);
  (*image)["Config"] = std::move(origin);
  return *image;
}

void remove_snapshot(Engine& engine, const std::string& id) {
  // By its tag: the engine keeps the layers for as long as another image builds on them, and no longer.
  const auto response = engine.send_patiently("DELETE", "/images/" + snapshot_image(id));
  if (response.status != kNotFound) expect(response, "remove the snapshot's image");
}

}  // namespace sandbox::docker

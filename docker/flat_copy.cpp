#include "docker/flat_copy.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include "core/base/log.hpp"
#include "core/base/paths.hpp"
#include "core/base/url.hpp"
#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/labels.hpp"
#include "docker/pull_log.hpp"
#include "docker/volume_reader.hpp"

namespace sandbox::docker {
namespace {

/// Pauses the sandbox, if it runs, for work during which the engine would not.
class Pause {
 public:
  Pause(Engine& engine, const SandboxRef& ref)
      : engine_(engine),
        path_(container_path(ref)),
        has_paused_(engine.send("POST", path_ + "/pause").succeeded()) {}
  Pause(const Pause&) = delete;
  Pause& operator=(const Pause&) = delete;
  ~Pause() {
    try {
      if (has_paused_) expect(engine_.send("POST", path_ + "/unpause"), "unpause the sandbox");
    } catch (const std::exception& error) {
      log::warning("sandbox_not_unpaused", {{"reason", error.what()}});
    }
  }

 private:
  Engine& engine_;
  std::string path_;
  bool has_paused_;
};

/// Sends `request` with the archive that the engine gives at `source`, which is never held whole.
net::HttpResponse pass_archive(Engine& engine, const std::string& source, net::HttpRequest request) try {
  request.content_type = "application/x-tar";
  request.produce_body = [&](const ByteSink& sink) {
    expect(engine.download(source, engine.long_timeout(), sink), "read the sandbox's files");
  };
  return engine.send(std::move(request));
} catch (const net::TransportError& error) {
  throw net::backend_error(fmt::format("Docker could not copy the sandbox's files: {}.", error.what()));
}

/// With the snapshot's name and label from the first, so that a sweep finds it if no more comes of it.
void import_root(Engine& engine, const SandboxRef& ref, const std::string& snapshot_id) {
  auto instance = engine.instance();
  RE2::GlobalReplace(&instance, R"(["$\\])", R"(\\\0)");
  const auto path =
      fmt::format("/images/create?fromSrc=-&repo={}&tag={}&changes={}", kSnapshotRepository, snapshot_id,
                  url_encode(fmt::format(R"(LABEL {}="{}")", kSnapshotOf, instance)));
  const auto response = pass_archive(engine, container_path(ref) + "/export",
                                     {.method = "POST", .target = path, .timeout = engine.long_timeout()});
  PullLog report;
  report.feed(response.body);
  report.finish();
  if (response.succeeded() && !report.failure()) return;
  throw net::could_not("Docker", "copy the sandbox's files", report.failure().value_or(complaint(response)));
}

/// Or what the first image had in it would come back, though the sandbox has deleted that.
void make_empty(Engine& engine, const Courier& courier, const ArchiveEntry& folder,
                const std::string& action) {
  upload(engine, courier.id(), {{.path = folder.path}, folder}, action);
}

/// Podman's archive of a container's folder gives every file to the container's user. Its export of a volume
/// keeps the owners, but has no entry for the folder itself.
void copy_podman_volume(Engine& engine, const SandboxRef& ref, const ImageVolume& volume,
                        const Courier& courier) {
  const auto action = "copy the volume at " + volume.path;
  const auto source = "/libpod/volumes/" + url_encode(volume.name);
  // By its folder, since Podman gives an empty volume to each container that mounts it by name.
  const auto folder = text_at(expect(engine.send("GET", source + "/json"), action), "/Mountpoint");
  auto top = VolumeReader(engine, ref, VolumeReader::By::folder, folder).top_folder();
  top.path = volume.path.substr(1);
  make_empty(engine, courier, top, action);
  expect(pass_archive(engine, source + "/export", upload_request(engine, courier.id(), volume.path)), action);
}

void copy_docker_volume(Engine& engine, const SandboxRef& ref, const std::string& path,
                        const Courier& courier) {
  const auto action = "copy the volume at " + path;
  make_empty(engine, courier, {.path = path.substr(1), .mode = S_IFDIR | 0755U}, action);
  const auto copy = [&](const std::string& folder) {
    const auto parent = parent_of(folder);
    return pass_archive(engine, archive_path(ref, folder),
                        upload_request(engine, courier.id(), parent.empty() ? "/" : parent));
  };
  auto response = copy(path);
  // Docker refuses a link that leads out of the folder into which it unpacks. None leads out of the root.
  if (!response.succeeded() && complaint(response).find("invalid symlink") != std::string::npos) {
    response = copy(path.substr(0, path.find('/', 1)));
  }
  expect(response, action);
}

}  // namespace

void copy_flat(Engine& engine, const SandboxRef& ref, const std::vector<ImageVolume>& volumes,
               const Json& config, const std::string& snapshot_id) {
  std::optional<Pause> pause(std::in_place, engine, ref);
  import_root(engine, ref, snapshot_id);
  // An import takes its settings only as Dockerfile lines, which cannot hold every value. A commit takes
  // JSON. The courier is not confined, so it must be unable to start.
  const Courier courier(engine,
                        {{"Image", snapshot_image(snapshot_id)},
                         {"Labels", courier_labels(ref, engine.instance())},
                         {"Entrypoint", {"/dev/null"}},
                         {"HostConfig", {{"NetworkMode", "none"}}}},
                        "create a container for the copy");
  // An engine fills a new volume with what the image has at its path.
  for (const auto& volume : volumes) {
    if (engine.found()->is_podman) {
      copy_podman_volume(engine, ref, volume, courier);
    } else {
      copy_docker_volume(engine, ref, volume.path, courier);
    }
  }
  pause.reset();
  const auto path = fmt::format("/commit?container={}&repo={}&tag={}", url_encode(courier.id()),
                                kSnapshotRepository, snapshot_id);
  expect(engine.send_patiently("POST", path, config), "copy the sandbox's files");
}

}  // namespace sandbox::docker

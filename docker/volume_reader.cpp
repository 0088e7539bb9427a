#include "docker/volume_reader.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/url.hpp"
#include "docker/delivery.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::docker {
namespace {

/// Any image would do, and a prune may have taken the sandbox's own along.
std::string image_for_reader(Engine& engine, const SandboxRef& ref) {
  if (inspect_image(engine, ref.sandbox->image_id)) return ref.sandbox->image_id;
  if (inspect_image(engine, ref.base_image)) return ref.base_image;
  const auto& image = engine.settings().default_base_image;
  if (!inspect_image(engine, image)) pull_image(engine, image, [](const Progress& /*made*/) {});
  return image;
}

Json reader_request(Engine& engine, const SandboxRef& reader, VolumeReader::By by,
                    const std::string& volume) {
  auto request =
      container_request({.ref = reader}, engine.settings(), engine.instance(), engine.found()->info);
  request["Labels"] = courier_labels(reader, engine.instance());
  request["HostConfig"]["Mounts"].push_back({{"Type", by == VolumeReader::By::folder ? "bind" : "volume"},
                                             {"Source", volume},
                                             {"Target", wire::kKeptFolder},
                                             {"ReadOnly", true}});
  return request;
}

}  // namespace

SandboxRef reader_for(Engine& engine, const SandboxRef& ref) {
  auto limits = ref.limits;
  // It holds the list of all the workspace's files.
  limits.memory_bytes = std::max(limits.memory_bytes, 512 * kMiB);
  return {.experiment_id = ref.experiment_id,
          .sandbox = Sandbox{.engine = ref.sandbox->engine, .network = "none"},
          .project_name = ref.project_name,
          .base_image = image_for_reader(engine, ref),
          .limits = limits,
          .idle_limit = std::chrono::minutes(2),
          .workspace_path = wire::kKeptFolder};
}

VolumeReader::VolumeReader(Engine& engine, const SandboxRef& sandbox, By by, const std::string& volume)
    : engine_(engine),
      ref_(reader_for(engine, sandbox)),
      container_(engine, reader_request(engine, ref_, by, volume), "create a container to read a volume") {
  ref_.sandbox->container_id = container_.id();
  deliver_guest(engine, ref_);
  start_container(engine, ref_);
}

ArchiveEntry VolumeReader::top_folder() const {
  const auto* action = "look at a volume";
  // On a terminal, the output comes without frames.
  const Json wish{{"Cmd", {kGuestPath, "owner", wire::kKeptFolder}},
                  {"WorkingDir", "/"},
                  {"AttachStdout", true},
                  {"Tty", true}};
  const auto exec = expect(engine_.send("POST", container_path(ref_) + "/exec", wish), action);
  const auto answer =
      engine_.send("POST", "/exec/" + url_encode(text_at(exec, "/Id")) + "/start", {{"Tty", true}});
  ArchiveEntry folder;
  if (RE2::PartialMatch(answer.body, R"(^(\d+) (\d+) (\d+)\s)", &folder.user, &folder.group, &folder.mode))
    return folder;
  throw net::could_not("Podman", action, complaint(answer));
}

}  // namespace sandbox::docker

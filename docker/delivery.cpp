#include "docker/delivery.hpp"

#include <fmt/format.h>

#include "core/backend/confinement.hpp"
#include "core/base/paths.hpp"

namespace sandbox::docker {

net::HttpRequest upload_request(const Engine& engine, const std::string& container_id,
                                std::string_view folder) {
  auto request =
      engine.patient_request("PUT", fmt::format("/containers/{}/archive?copyUIDGID=false&path={}",
                                                url_encode(container_id), url_encode(std::string(folder))));
  request.content_type = "application/x-tar";
  return request;
}

void upload(Engine& engine, const std::string& container_id, const std::vector<ArchiveEntry>& entries,
            const std::string& action) {
  auto request = upload_request(engine, container_id, "/");
  request.body = archive_of(entries);
  request.timeout = std::chrono::seconds(engine.settings().docker_timeout_seconds);
  expect(engine.send(std::move(request)), action);
}

Tmp first_tmp(const SandboxRef& ref, const Json& image, const Settings& settings) {
  // A sandbox that stands in for one of mcp-sandboxd's has the image's /tmp, as that would.
  if (settings.tmp_is_in_memory || (ref.identifier && settings.runs.goes_by_labels)) return Tmp::leave;
  bool may_be_emptied = ref.snapshot_id && !is_within(ref.workspace_path, "/tmp");
  const auto volumes = field(image, "/Config/Volumes", Json::object());
  for (const auto& [path, unused] : volumes.items())
    may_be_emptied &= !is_within(normalise_path(path), "/tmp");
  return may_be_emptied ? Tmp::empty : Tmp::open_to_all;
}

void deliver_guest(Engine& engine, const std::string& container_id, std::string_view program, Tmp tmp) {
  std::vector<ArchiveEntry> entries{{&kGuestPath[1], program}};
  if (tmp == Tmp::empty) entries.push_back({.path = "tmp"});
  if (tmp != Tmp::leave) entries.push_back({.path = "tmp", .mode = S_IFDIR | 01777U});
  upload(engine, container_id, entries, "copy the guest into the container");
}

}  // namespace sandbox::docker

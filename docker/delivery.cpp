#include "docker/delivery.hpp"

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/url.hpp"
#include "docker/exec_stream.hpp"
#include "docker/hardening.hpp"
#include "guest/shared/messages.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {

net::HttpRequest upload_request(const Engine& engine, const std::string& container_id,
                                std::string_view folder) {
  return {.method = "PUT",
          .target = fmt::format("/containers/{}/archive?copyUIDGID=false&path={}", url_encode(container_id),
                                url_encode(folder)),
          .content_type = "application/x-tar",
          .timeout = engine.long_timeout()};
}

void upload(Engine& engine, const std::string& container_id, const std::vector<ArchiveEntry>& entries,
            const std::string& action) {
  auto request = upload_request(engine, container_id, "/");
  request.body = archive_of(entries);
  request.timeout = engine.timeout();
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

void deliver_guest(Engine& engine, const SandboxRef& ref, Tmp tmp) {
  std::vector<ArchiveEntry> entries{{&kGuestPath[1], engine.guest_program()}};
  if (tmp == Tmp::empty) entries.push_back({.path = "tmp"});
  if (tmp != Tmp::leave) entries.push_back({.path = "tmp", .mode = S_IFDIR | 01777U});
  upload(engine, ref.sandbox->container_id, entries, "copy the guest into the container");
}

void start_container(Engine& engine, const SandboxRef& ref) {
  expect(engine.send("POST", container_path(ref) + "/start"), "start the container");
}

std::shared_ptr<net::Duplex> start_relay(Engine& engine, const SandboxRef& ref) {
  // /proc/1/exe outlives the guest's file, but gVisor cannot start it.
  const auto* program = uses_gvisor(engine.settings(), engine.found()->info) ? kGuestPath : "/proc/1/exe";
  // Podman honours detach keys even here, so they are made unlikely.
  auto command = Json::array({program, "relay"});
  if (ref.is_service()) command.push_back(wire::kBesideSandbox);
  const Json relay{{"Cmd", command},
                   {"WorkingDir", "/"},
                   {"AttachStdin", true},
                   {"AttachStdout", true},
                   {"AttachStderr", true},
                   {"DetachKeys", "ctrl-^,q,ctrl-_,z,ctrl-_,x,ctrl-^,j,ctrl-_,k,ctrl-^,v,ctrl-^,w,ctrl-_,y"}};
  const auto exec = expect(engine.send("POST", container_path(ref) + "/exec", relay), "enter the container");
  auto response = engine.send({.method = "POST",
                               .target = "/exec/" + url_encode(text_at(exec, "/Id")) + "/start",
                               .body = net::as_body({{"Detach", false}, {"Tty", false}}),
                               .timeout = engine.timeout(),
                               .upgrade = true});
  if (!response.upgraded) expect(response, "enter the container");
  return unwrap_exec_stream(engine.io().adopt(std::move(response.upgraded), std::move(response.body)));
}

std::shared_ptr<Guest> open_channel(Engine& engine, const SandboxRef& ref, const Environment& environment) {
  return net::greet_guest(engine.io(), start_relay(engine, ref), ref, environment).guest;
}

}  // namespace sandbox::docker

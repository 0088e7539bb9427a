#include "docker/containers.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/log.hpp"
#include "core/base/url.hpp"
#include "core/policy/runs.hpp"
#include "docker/labels.hpp"

namespace sandbox::docker {
namespace {

bool is_name_taken(const net::HttpResponse& response) {
  // Podman says it with status 500.
  return response.status == kConflict ||
         (!response.succeeded() && complaint(response).find("already in use") != std::string::npos);
}

void remove_by_id(Engine& engine, const EngineObject& object) {
  const bool is_container = object.kind == EngineObject::Kind::container;
  const auto* other = object.kind == EngineObject::Kind::volume ? "volume" : "network";
  const std::string noun = is_container ? "container" : other;
  const auto path = fmt::format("/{}s/{}", noun, url_encode(object.id));
  auto response = engine.send_patiently("DELETE", is_container ? path + "?force=1&v=1" : path);
  // Someone else is removing it at this moment.
  if (is_container && response.status == kConflict) {
    response = engine.send_patiently("POST", path + "/wait?condition=removed");
  }
  const auto result = expect_if_found(response, "remove the " + noun).value_or(Json());
  // A wait reports its failure inside a success.
  const auto reason = text_at(result, "/Error/Message");
  if (!reason.empty()) throw net::could_not("Docker", "remove the container", abbreviate(reason, 600));
}

/// Never by force: the user may have built on it. Its sandbox is gone either way, and a sweep tries again.
void remove_image(Engine& engine, const std::string& id) {
  const auto response = engine.send_patiently("DELETE", "/images/" + url_encode(id) + "?noprune=1");
  if (response.succeeded() || response.status == kNotFound) return;
  log::warning("image_not_removed", {{"engine_id", id}, {"reason", complaint(response)}});
}

}  // namespace

std::vector<std::string> create_container(Engine& engine, const Json& request, SandboxRef& ref) {
  auto& name = ref.sandbox->name;
  const auto create = [&] {
    return engine.send("POST", "/containers/create" + (name.empty() ? "" : "?name=" + name), request);
  };
  if (ref.identifier) name = sandbox_name(*ref.identifier);
  auto response = create();
  if (ref.identifier && is_name_taken(response)) {
    name = fallback_sandbox_name(*ref.identifier, ref.experiment_id);
    response = create();
  }
  const auto created = expect(response, "create the container");
  ref.sandbox->container_id = text_at(created, "/Id");
  return field<std::vector<std::string>>(created, "/Warnings");
}

net::HttpResponse create_volume(Engine& engine, const SandboxRef& ref, const std::string& name) {
  return engine.send("POST", "/volumes/create",
                     {{"Name", name}, {"Labels", owner_labels(ref, engine.instance())}});
}

Courier::Courier(Engine& engine, const Json& request, const std::string& action)
    : engine_(engine),
      id_(text_at(expect(engine.send("POST", "/containers/create", request), action), "/Id")) {}

Courier::~Courier() {
  try {
    dismiss();
  } catch (const std::exception& error) {
    log::warning("courier_not_removed", {{"engine_id", id_}, {"reason", error.what()}});
  }
}

void Courier::dismiss() {
  remove_object(engine_, {.id = id_});
  id_.clear();
}

Inheritance inherit_from(Engine& engine, const std::string& container_id, const SandboxRef& heir) {
  const auto id = url_encode(container_id);
  const auto container = expect(engine.send("GET", "/containers/" + id + "/json"), "inspect the old sandbox");
  const auto mounts = list_at(container, "/Mounts");
  // mcp-sandboxd mounts nothing, so these can only be the image's own volumes.
  if (!std::ranges::all_of(mounts, [](const Json& mount) { return text_at(mount, "/Type") == "volume"; })) {
    throw Error(
        ErrorCode::unsupported,
        fmt::format("Container {} has this identifier, but also mounts that mcp-sandboxd never makes, so "
                    "it is not taken over. Call restart_sandbox to replace it.",
                    container_id.substr(0, 12)));
  }
  const auto commit = engine.send_patiently("POST", "/commit?pause=true&container=" + id,
                                            {{"Labels", own_image_labels(heir, engine.instance())}});
  const auto image = text_at(expect(commit, "copy the old sandbox's files"), "/Id");
  // The heir would start from the base image, and the files be removed with the old container.
  if (image.empty()) throw UnexpectedValue("/Id", nullptr);
  return {.image = image, .volumes_from = mounts.empty() ? "" : container_id};
}

void succeed(Engine& engine, const std::string& container_id, SandboxRef& heir,
             std::vector<std::string>& warnings) try {
  remove_object(engine, {.id = container_id});
  auto& sandbox = *heir.sandbox;
  const auto name = sandbox_name(*heir.identifier);
  if (sandbox.name == name) return;
  const auto path = fmt::format("/containers/{}/rename?name={}", url_encode(sandbox.container_id), name);
  if (engine.send("POST", path).succeeded()) sandbox.name = name;
} catch (const Error& error) {
  log::warning("take_over_unfinished", {{"engine_id", container_id}, {"reason", error.message}});
  warnings.push_back("The container that this sandbox took over may still be there. " + error.message);
}

void remove_object(Engine& engine, const EngineObject& object) {
  if (!object.id.empty()) remove_by_id(engine, object);
  if (!object.own_image.empty()) remove_image(engine, object.own_image);
}

}  // namespace sandbox::docker

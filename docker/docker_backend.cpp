#include "docker/docker_backend.hpp"

#include <fmt/format.h>

#include "docker/exec_stream.hpp"
#include "docker/guest_archive.hpp"
#include "docker/hardening.hpp"
#include "docker/images.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

constexpr unsigned kNotFound = 404;
constexpr unsigned kConflict = 409;

std::string container_path(const Experiment& experiment) {
  return "/containers/" + net::url_encode(experiment.sandbox->container_id);
}

class DockerBackend : public Backend {
 public:
  DockerBackend(const Settings& settings, std::string instance, GuestProgram guest, net::IoThread& io)
      : settings_(settings), instance_(std::move(instance)), guest_(guest), io_(io), engine_(settings) {}

  Health health() override { return engine_.find()->health; }

  void ensure_image(const std::string& image, const std::function<void(std::string)>& progress) override {
    if (inspect_image(engine_, image)) return;
    pull_image(engine_, image, std::chrono::seconds(settings_.image_pull_timeout_seconds), progress);
  }

  NewSandbox create(const SandboxSpec& spec) override try {
    check_support(spec.experiment);
    auto placed = spec;
    auto& experiment = placed.experiment;
    NewSandbox made;
    made.limits = experiment.limits =
        enforceable_limits(experiment.limits, engine_.found()->info, made.warnings);
    const auto image = inspect_image(engine_, experiment.base_image).value_or(Json::object());
    experiment.sandbox = {.engine = *engine_.found()->health.docker_host,
                          .image_id = field<std::string>(image, "/Id"),
                          .network = make_network(experiment),
                          .user = settings_.sandbox_user.value_or(field<std::string>(image, "/Config/User"))};

    const auto created =
        expect(engine_.send("POST", "/containers/create",
                            container_request(placed, settings_, instance_, engine_.found()->info)),
               "create the container");
    experiment.sandbox->container_id = field<std::string>(created, "/Id");
    for (const auto& warning : field<std::vector<std::string>>(created, "/Warnings")) {
      made.warnings.push_back("Docker warns: " + warning);
    }
    start(experiment);
    made.guest = open_channel(experiment, spec.environment);
    made.sandbox = *experiment.sandbox;
    return made;
  } catch (Error& error) {
    if (error.code != ErrorCode::sandbox_backend_error) throw;
    error.code = ErrorCode::sandbox_startup_failed;
    error.details.emplace_back("image", spec.experiment.base_image);
    throw;
  }

  Connection connect(const Experiment& experiment) override {
    Connection connection;
    // The stream breaks a moment before the engine knows that a container has stopped, so look again.
    for (int attempts_left = 2;; --attempts_left) {
      if (auto cause = restart_if_stopped(experiment)) connection.restarted_after = std::move(cause);
      try {
        connection.guest = open_channel(experiment, {});
        return connection;
      } catch (const Error& error) {
        if (error.code != ErrorCode::sandbox_backend_error || attempts_left == 0) throw;
        give_time_to_stop(experiment);
      }
    }
  }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    std::vector<std::string> labels{fmt::format("{}={}", kInstanceLabel, instance_)};
    if (experiment_id) labels.push_back(fmt::format("{}={}", kExperimentIdLabel, *experiment_id));
    const auto filters = net::url_encode(Json{{"label", labels}}.dump());
    std::vector<EngineObject> objects;
    for (const auto& [kind, path] :
         {std::pair{EngineObject::Kind::container, "/containers/json?all=1&filters="},
          {EngineObject::Kind::network, "/networks?filters="}}) {
      for (const auto& item : expect(engine_.send("GET", path + filters), "list sandboxes")) {
        objects.push_back({kind, field<std::string>(item, "/Id"),
                           field(item, "/Labels", Json::object()).value(kExperimentIdLabel, "")});
      }
    }
    return objects;
  }

  void remove(const EngineObject& object) override {
    const bool is_container = object.kind == EngineObject::Kind::container;
    const auto path = (is_container ? "/containers/" : "/networks/") + net::url_encode(object.id);
    auto response = engine_.send("DELETE", is_container ? path + "?force=1&v=1" : path);
    // Someone else is removing it at this moment.
    if (is_container && response.status == kConflict) {
      response = engine_.send("POST", path + "/wait?condition=removed");
    }
    if (response.status != kNotFound) {
      expect(response, is_container ? "remove the container" : "remove the network");
    }
  }

 private:
  void check_support(const Experiment& experiment) {
    const auto engine = engine_.found();
    if (engine->health.os != "linux" || engine->health.arch != guest_.architecture) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format("The engine runs {}/{}, and this build serves linux/{}. Use a build or an engine that "
                      "matches.",
                      engine->health.os, engine->health.arch, guest_.architecture));
    }
    if (experiment.is_bind_mounted() && !engine->endpoint.is_local()) {
      throw Error(
          ErrorCode::unsupported,
          "READ_ONLY_BIND_MOUNT needs an engine on this machine, on a Unix socket. Use COPY_TO_SANDBOX.");
    }
  }

  std::string make_network(const Experiment& experiment) {
    if (experiment.network_mode == NetworkMode::none) return "none";
    if (experiment.network_mode == NetworkMode::enabled) return "bridge";
    const auto request = network_request(experiment, instance_);
    expect(engine_.send("POST", "/networks/create", request), "create the sandbox's network");
    return request.at("Name");
  }

  /// Uploads the guest each time, since a command may have deleted it.
  void start(const Experiment& experiment) {
    auto upload = engine_.request("PUT", container_path(experiment) + "/archive?path=/");
    upload.body = guest_archive(guest_.bytes);
    upload.content_type = "application/x-tar";
    expect(engine_.send(std::move(upload)), "copy the guest into the container");
    expect(engine_.send("POST", container_path(experiment) + "/start"), "start the container");
  }

  /// Servers that share a state directory may use different engines, and one must not write off another's
  /// work.
  void check_same_engine(const Sandbox& sandbox) {
    const auto host = *engine_.found()->health.docker_host;
    if (host == sandbox.engine) return;
    throw Error(ErrorCode::docker_unavailable,
                fmt::format("This sandbox is on the engine at {}, and this server uses {}. Set "
                            "SANDBOX_MCP_DOCKER_HOST to the former.",
                            sandbox.engine, host),
                {{"docker_host", sandbox.engine}, {"reason", "another engine"}});
  }

  std::optional<std::string> restart_if_stopped(const Experiment& experiment) {
    const auto response = engine_.send("GET", container_path(experiment) + "/json");
    const auto container =
        response.status == kNotFound ? Json::object() : expect(response, "inspect the container");
    const auto status = field<std::string>(container, "/State/Status", "removing");
    if (response.status == kNotFound) check_same_engine(*experiment.sandbox);
    if (status == "removing" || status == "dead") throw container_gone(*experiment.sandbox);
    if (field<bool>(container, "/State/Running")) return std::nullopt;
    start(experiment);
    // The engine keeps that flag from any earlier kill too, so it is only a likely cause.
    return fmt::format("it had stopped with exit code {}{}", field<int>(container, "/State/ExitCode"),
                       field<bool>(container, "/State/OOMKilled") ? ", perhaps for lack of memory" : "");
  }

  void give_time_to_stop(const Experiment& experiment) {
    auto request = engine_.request("POST", container_path(experiment) + "/wait?condition=not-running");
    request.timeout = std::chrono::seconds(1);
    request.on_body = [](std::string_view /*result*/) {};
    try {
      engine_.send(std::move(request));
    } catch (const net::TransportError&) {
      return;
    }
  }

  std::shared_ptr<Guest> open_channel(const Experiment& experiment, const Environment& environment) {
    // /proc/1/exe outlives the guest's file. Podman honours detach keys even here, so they are made unlikely.
    const Json relay{
        {"Cmd", {"/proc/1/exe", "relay"}},
        {"WorkingDir", "/"},
        {"AttachStdin", true},
        {"AttachStdout", true},
        {"AttachStderr", true},
        {"DetachKeys", "ctrl-^,q,ctrl-_,z,ctrl-],x,ctrl-^,j,ctrl-_,k,ctrl-],v,ctrl-^,w,ctrl-_,y"}};
    const auto exec =
        expect(engine_.send("POST", container_path(experiment) + "/exec", relay), "enter the container");
    auto request =
        engine_.request("POST", "/exec/" + net::url_encode(field<std::string>(exec, "/Id")) + "/start",
                        {{"Detach", false}, {"Tty", false}});
    request.upgrade = true;
    auto response = engine_.send(std::move(request));
    if (!response.upgraded) expect(response, "enter the container");
    auto stream = unwrap_exec_stream(io_.adopt(std::move(response.upgraded), std::move(response.body)));
    return net::greet_guest(io_, std::move(stream), experiment, environment);
  }

  const Settings& settings_;
  std::string instance_;
  GuestProgram guest_;
  net::IoThread& io_;
  Engine engine_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestProgram guest,
                                      net::IoThread& io) {
  return std::make_unique<DockerBackend>(settings, std::move(instance), guest, io);
}

}  // namespace sandbox::docker

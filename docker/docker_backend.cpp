#include "docker/docker_backend.hpp"

#include <fmt/format.h>

#include "core/policy/runs.hpp"
#include "docker/exec_stream.hpp"
#include "docker/guest_archive.hpp"
#include "docker/hardening.hpp"
#include "docker/images.hpp"
#include "docker/networks.hpp"
#include "guest/messages.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

constexpr unsigned kNotFound = 404;
constexpr unsigned kConflict = 409;

std::string container_path(const Experiment& experiment) {
  return "/containers/" + net::url_encode(experiment.sandbox->container_id);
}

Entrypoint entrypoint_of(const Json& image) {
  Entrypoint entrypoint{field<std::vector<std::string>>(image, "/Config/Entrypoint"),
                        field<std::string>(image, "/Config/WorkingDir")};
  std::ranges::copy(field<std::vector<std::string>>(image, "/Config/Cmd"),
                    std::back_inserter(entrypoint.argv));
  // How an image unsets the entrypoint of the one that it is built on.
  if (!entrypoint.argv.empty() && entrypoint.argv.front().empty()) {
    entrypoint.argv.erase(entrypoint.argv.begin());
  }
  return entrypoint;
}

std::string why_stopped(const Json& container) {
  const auto code = field<int>(container, "/State/ExitCode");
  if (code == wire::kIdleExitCode) return "it had stopped after being idle";
  // The engine keeps that flag from any earlier kill too, so it is only a likely cause.
  return fmt::format("it had stopped with exit code {}{}", code,
                     field<bool>(container, "/State/OOMKilled") ? ", perhaps for lack of memory" : "");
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
                          .network = make_network(engine_, experiment, instance_),
                          .user = settings_.sandbox_user.value_or(field<std::string>(image, "/Config/User"))};

    if (experiment.identifier) {
      experiment.sandbox->user = named_sandbox_user(settings_);
      experiment.sandbox->name = sandbox_name(*experiment.identifier);
      experiment.sandbox->policy_fingerprint = policy_fingerprint(settings_.runs);
    }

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
    made.entrypoint = entrypoint_of(image);
    return made;
  } catch (Error& error) {
    if (error.code != ErrorCode::sandbox_backend_error) throw;
    error.code = ErrorCode::sandbox_startup_failed;
    error.details.emplace_back("image", spec.experiment.base_image);
    throw;
  }

  Connection connect(const Experiment& experiment, IfStopped if_stopped) override {
    Connection connection;
    // The stream breaks a moment before the engine knows that a container has stopped, so look again.
    for (int attempts_left = 2;; --attempts_left) {
      if (auto cause = restart_if_stopped(experiment, if_stopped)) {
        connection.restarted_after = std::move(cause);
      }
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
    const auto label = fmt::format("/Labels/{}", kExperimentIdLabel);
    std::vector<EngineObject> objects;
    for (const auto& [kind, path] :
         {std::pair{EngineObject::Kind::container, "/containers/json?all=1&filters="},
          {EngineObject::Kind::network, "/networks?filters="}}) {
      const auto listing = expect(engine_.send("GET", path + filters), "list sandboxes");
      // Taking it for an empty list would report a sandbox as gone.
      if (!listing.is_array()) {
        throw Error(ErrorCode::sandbox_backend_error,
                    "Docker's list of sandboxes is no list. Check the engine, and call again.");
      }
      for (const auto& item : listing) {
        objects.push_back({kind, field<std::string>(item, "/Id"), field<std::string>(item, label.c_str()),
                           field<std::string>(item, "/State") == "exited"});
      }
    }
    return objects;
  }

  std::vector<EngineObject> list_labelled(const std::optional<std::string>& /*identifier*/) override {
    return {};
  }

  void remove(const EngineObject& object) override {
    const bool is_container = object.kind == EngineObject::Kind::container;
    const auto path = (is_container ? "/containers/" : "/networks/") + net::url_encode(object.id);
    auto request = engine_.request("DELETE", is_container ? path + "?force=1&v=1" : path);
    // It takes as long as the sandbox has files.
    request.timeout *= 10;
    auto response = engine_.send(std::move(request));
    // Someone else is removing it at this moment.
    if (is_container && response.status == kConflict) {
      response = engine_.send("POST", path + "/wait?condition=removed");
    }
    if (response.status == kNotFound) return;
    const auto result = expect(response, is_container ? "remove the container" : "remove the network");
    // A wait reports its failure inside a success.
    if (const auto reason = field<std::string>(result, "/Error/Message"); !reason.empty()) {
      throw Error(ErrorCode::sandbox_backend_error,
                  fmt::format("Docker could not remove the container: {}.", abbreviate(reason, 600)),
                  {{"reason", abbreviate(reason, 600)}});
    }
  }

 private:
  void check_support(const Experiment& experiment) {
    const auto engine = engine_.found();
    if (engine->health.os != "linux" || engine->health.arch != guest_.architecture) {
      throw Error(
          ErrorCode::unsupported,
          fmt::format(
              "The engine runs {}/{}, and this build serves linux/{}. Use a build or an engine that matches.",
              engine->health.os, engine->health.arch, guest_.architecture));
    }
    if (experiment.is_bind_mounted() && !engine->endpoint.is_local()) {
      throw Error(
          ErrorCode::unsupported,
          "READ_ONLY_BIND_MOUNT needs an engine on this machine, on a Unix socket. Use COPY_TO_SANDBOX.");
    }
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

  std::optional<std::string> restart_if_stopped(const Experiment& experiment, IfStopped if_stopped) {
    const auto response = engine_.send("GET", container_path(experiment) + "/json");
    const auto container =
        response.status == kNotFound ? Json::object() : expect(response, "inspect the container");
    const auto status = field<std::string>(container, "/State/Status", "removing");
    if (response.status == kNotFound) check_same_engine(*experiment.sandbox);
    if (status == "removing" || status == "dead") throw container_gone(*experiment.sandbox);
    if (status == "paused") {
      // Whoever paused it had a reason.
      throw Error(ErrorCode::sandbox_backend_error,
                  fmt::format("The sandbox was paused from outside. Ask the user to run `docker unpause {}`.",
                              experiment.sandbox->container_id.substr(0, 12)),
                  {{"reason", "paused"}});
    }
    if (field<bool>(container, "/State/Running")) return std::nullopt;
    if (if_stopped == IfStopped::fail) {
      throw Error(ErrorCode::sandbox_backend_error, "The sandbox has stopped.");
    }
    restart(experiment);
    return why_stopped(container);
  }

  void restart(const Experiment& experiment) try {
    restore_network(engine_, experiment, instance_);
    start(experiment);
  } catch (Error& error) {
    if (error.code != ErrorCode::sandbox_backend_error || !experiment.is_bind_mounted()) throw;
    error.message +=
        " The mounted folder, or a secret that was hidden in it, has probably gone. It holds no changes: "
        "destroy this experiment, and create a new one.";
    throw;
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
        {"DetachKeys", "ctrl-^,q,ctrl-_,z,ctrl-_,x,ctrl-^,j,ctrl-_,k,ctrl-^,v,ctrl-^,w,ctrl-_,y"}};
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

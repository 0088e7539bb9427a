#include "docker/docker_backend.hpp"

#include <fmt/format.h>

#include "core/policy/runs.hpp"
#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/disk_use.hpp"
#include "docker/exec_stream.hpp"
#include "docker/images.hpp"
#include "docker/labels.hpp"
#include "docker/networks.hpp"
#include "docker/snapshots.hpp"
#include "docker/spare.hpp"
#include "guest/messages.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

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

std::string why_stopped(const Json& container, bool is_gvisor) {
  const auto code = field<int>(container, "/State/ExitCode");
  if (code == wire::kIdleExitCode) return "it had stopped after being idle";
  // Its kernel panics when the host refuses it a thread.
  if (is_gvisor && code == 2) return "gVisor had crashed, as it does at the pids limit";
  // The engine keeps that flag from any earlier kill too, so it is only a likely cause.
  return fmt::format("it had stopped with exit code {}{}", code,
                     field<bool>(container, "/State/OOMKilled") ? ", perhaps for lack of memory" : "");
}

class DockerBackend : public Backend {
 public:
  DockerBackend(const Settings& settings, std::string instance, GuestPrograms guests,
                std::string_view dockerfile, net::IoThread& io)
      : settings_(settings),
        instance_(std::move(instance)),
        guests_(std::move(guests)),
        dockerfile_(dockerfile),
        io_(io),
        engine_(settings) {}

  Health health() override { return engine_.find()->health; }

  void ensure_image(const std::string& image, const ProgressSink& progress) override {
    if (inspect_image(engine_, image)) return;
    const std::chrono::seconds timeout(settings_.image_pull_timeout_seconds);
    if (settings_.runs.builds_image && image == settings_.runs.image) {
      build_or_pull_image(engine_, image, dockerfile_, timeout, progress);
    } else {
      pull_image(engine_, image, timeout, progress);
    }
  }

  NewSandbox create(const SandboxSpec& spec) override try {
    auto [experiment, made] = launch(spec);
    made.guest = open_channel(experiment, spec.environment);
    if (spec.takes_over) succeed(engine_, *spec.takes_over, experiment, made.warnings);
    made.sandbox = *experiment.sandbox;
    return made;
  } catch (const Error& error) {
    throw startup_failure(error, spec.experiment);
  }

  std::shared_ptr<Spare> start_spare(const SandboxSpec& spec) override {
    auto [experiment, made] = launch(spec);
    made.sandbox = *experiment.sandbox;
    return make_spare(engine_, std::move(made), net::hold_guest(io_, start_relay(experiment)));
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

  SavedSnapshot save_snapshot(const Experiment& experiment, const std::string& snapshot_id) override {
    return commit_snapshot(engine_, experiment, snapshot_id, instance_);
  }

  std::optional<DiskUse> measure_disk(const Experiment& experiment, bool with_volumes) override {
    return docker::measure_disk(engine_, experiment, with_volumes);
  }

  void stop(const Experiment& experiment) override {
    const auto response = engine_.send("POST", container_path(experiment) + "/kill");
    if (response.status != kConflict) expect(response, "stop the container");
  }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    auto objects = list_objects(engine_, instance_, experiment_id);
    if (!experiment_id) std::ranges::move(list_snapshots(engine_, instance_), std::back_inserter(objects));
    return objects;
  }

  std::vector<EngineObject> list_labelled(const std::optional<std::string>& identifier) override {
    return docker::list_labelled(engine_, identifier);
  }

  void remove(const EngineObject& object) override {
    object.kind == EngineObject::Kind::snapshot ? remove_snapshot(engine_, object.id)
                                                : remove_object(engine_, object);
  }

 private:
  GuestProgram guest() {
    const auto engine = engine_.found();
    return guest_for(guests_, engine->health.os, engine->health.arch);
  }

  void check_support(const Experiment& experiment) {
    guest();
    if (experiment.is_bind_mounted() && !engine_.found()->endpoint.is_local()) {
      throw Error(
          ErrorCode::unsupported,
          "READ_ONLY_BIND_MOUNT needs an engine on this machine, on a Unix socket. Use COPY_TO_SANDBOX.");
    }
  }

  /// Makes the container, and starts it. The experiment comes back with its sandbox.
  std::pair<Experiment, NewSandbox> launch(const SandboxSpec& spec) {
    check_support(spec.experiment);
    auto placed = spec;
    auto& experiment = placed.experiment;
    NewSandbox made;
    made.limits = experiment.limits =
        enforceable_limits(experiment.limits, settings_, engine_.found()->info, made.warnings);
    auto inheritance =
        spec.takes_over ? inherit_from(engine_, *spec.takes_over, experiment, instance_) : Inheritance{};
    const auto image = spec.takes_over ? Json{{"Id", inheritance.image}}
                       : experiment.snapshot_id
                           ? inspect_snapshot(engine_, *experiment.snapshot_id)
                           : inspect_image(engine_, experiment.base_image).value_or(Json::object());
    if (experiment.snapshot_id) inheritance.image = snapshot_image(*experiment.snapshot_id);
    experiment.sandbox = {.engine = *engine_.found()->health.docker_host,
                          .image_id = field<std::string>(image, "/Id"),
                          .network = make_network(engine_, experiment, instance_),
                          .user = user_for(experiment, settings_, field<std::string>(image, "/Config/User"))};
    if (experiment.identifier) experiment.sandbox->policy_fingerprint = policy_fingerprint(settings_);

    const auto request = container_request(placed, settings_, instance_, engine_.found()->info, inheritance);
    for (const auto& warning : create_container(engine_, request, experiment)) {
      made.warnings.push_back("Docker warns: " + warning);
    }
    start(experiment);
    made.entrypoint = entrypoint_of(image);
    return {std::move(experiment), std::move(made)};
  }

  /// Uploads the guest each time, since a command may have deleted it.
  void start(const Experiment& experiment) {
    deliver_guest(engine_, experiment, instance_, guest().bytes);
    const auto begin = [&] { return engine_.send("POST", container_path(experiment) + "/start"); };
    auto response = begin();
    // The engine does not make a start wait for a courier, through which another server may be uploading.
    if (!response.succeeded() && experiment.is_bind_mounted()) response = begin();
    expect(response, "start the container");
  }

  std::optional<std::string> restart_if_stopped(const Experiment& experiment, IfStopped if_stopped) {
    const auto response = engine_.send("GET", container_path(experiment) + "/json");
    const auto container =
        response.status == kNotFound ? Json::object() : expect(response, "inspect the container");
    const auto status = field<std::string>(container, "/State/Status", "removing");
    if (response.status == kNotFound) {
      check_same_engine(*experiment.sandbox, *engine_.found()->health.docker_host);
    }
    if (status == "removing" || status == "dead") throw container_gone(*experiment.sandbox);
    if (status == "paused") {
      // Whoever paused it had a reason.
      throw Error(ErrorCode::sandbox_backend_error,
                  fmt::format("The sandbox is paused. If another server is copying it, call again; otherwise "
                              "ask the user to run `docker unpause {}`.",
                              experiment.sandbox->container_id.substr(0, 12)),
                  {{"reason", "paused"}}, Cause::container_paused);
    }
    if (field<bool>(container, "/State/Running")) return std::nullopt;
    if (if_stopped == IfStopped::fail) {
      throw Error(ErrorCode::sandbox_backend_error, "The sandbox has stopped.");
    }
    restart(experiment);
    return why_stopped(container, uses_gvisor(settings_, engine_.found()->info));
  }

  void restart(const Experiment& experiment) try {
    restore_network(engine_, experiment, instance_);
    start(experiment);
  } catch (Error& error) {
    if (error.code != ErrorCode::sandbox_backend_error || !experiment.is_bind_mounted()) throw;
    error.message +=
        " The mounted folder, a secret that was hidden in it, or the image has probably gone. The project "
        "holds no changes: destroy this experiment, and create a new one.";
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
    return net::greet_guest(io_, start_relay(experiment), experiment, environment).guest;
  }

  std::shared_ptr<net::Duplex> start_relay(const Experiment& experiment) {
    // /proc/1/exe outlives the guest's file, but gVisor cannot start it.
    const auto* program = uses_gvisor(settings_, engine_.found()->info) ? kGuestPath : "/proc/1/exe";
    // Podman honours detach keys even here, so they are made unlikely.
    const Json relay{
        {"Cmd", {program, "relay"}},
        {"WorkingDir", "/"},
        {"AttachStdin", true},
        {"AttachStdout", true},
        {"AttachStderr", true},
        {"DetachKeys", "ctrl-^,q,ctrl-_,z,ctrl-_,x,ctrl-^,j,ctrl-_,k,ctrl-^,v,ctrl-^,w,ctrl-_,y"}};
    const auto exec =
        expect(engine_.send("POST", container_path(experiment) + "/exec", relay), "enter the container");
    auto request = engine_.request("POST", "/exec/" + url_encode(field<std::string>(exec, "/Id")) + "/start",
                                   {{"Detach", false}, {"Tty", false}});
    request.upgrade = true;
    auto response = engine_.send(std::move(request));
    if (!response.upgraded) expect(response, "enter the container");
    return unwrap_exec_stream(io_.adopt(std::move(response.upgraded), std::move(response.body)));
  }

  const Settings& settings_;
  std::string instance_;
  GuestPrograms guests_;
  std::string_view dockerfile_;
  net::IoThread& io_;
  Engine engine_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      std::string_view dockerfile, net::IoThread& io) {
  return std::make_unique<DockerBackend>(settings, std::move(instance), std::move(guests), dockerfile, io);
}

}  // namespace sandbox::docker

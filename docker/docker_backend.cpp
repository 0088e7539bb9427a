#include "docker/docker_backend.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/backend/labels.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/policy/runs.hpp"
#include "docker/containers.hpp"
#include "docker/delivery.hpp"
#include "docker/disk_use.hpp"
#include "docker/fence.hpp"
#include "docker/images.hpp"
#include "docker/kept_work.hpp"
#include "docker/labels.hpp"
#include "docker/networks.hpp"
#include "docker/pauses.hpp"
#include "docker/services.hpp"
#include "docker/snapshots.hpp"
#include "docker/spare.hpp"
#include "guest/shared/messages.hpp"
#include "net/guest_client.hpp"

namespace sandbox::docker {
namespace {

Entrypoint entrypoint_of(const Json& image) {
  Entrypoint entrypoint{field<std::vector<std::string>>(image, "/Config/Entrypoint"),
                        text_at(image, "/Config/WorkingDir")};
  const auto command = field<std::vector<std::string>>(image, "/Config/Cmd");
  append(entrypoint.argv, command);
  // How an image unsets the entrypoint of the one that it is built on.
  if (!entrypoint.argv.empty() && entrypoint.argv.front().empty()) {
    entrypoint.argv.erase(entrypoint.argv.begin());
  }
  entrypoint.command_words = std::min(command.size(), entrypoint.argv.size());
  entrypoint.health_check =
      health_check_from(field<std::vector<std::string>>(image, "/Config/Healthcheck/Test"));
  const auto exposed = field(image, "/Config/ExposedPorts", Json::object());
  for (const auto& [name, unused] : exposed.items()) {
    if (std::uint16_t port = 0; RE2::FullMatch(name, R"((\d+)(?:/tcp)?)", &port))
      entrypoint.ports.push_back(port);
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

bool is_bind_mount(const Json& mount) { return text_at(mount, "/Type") == "bind"; }

class DockerBackend : public Backend,
                      public PullsImages,
                      public StartsSpares,
                      public SavesSnapshots,
                      public SharesImages,
                      public AwaitsStops,
                      public MeasuresDisk,
                      public KeepsWork,
                      public FindsByLabel {
 public:
  DockerBackend(const Settings& settings, std::string instance, GuestPrograms guests,
                std::string_view dockerfile, net::IoThread& io)
      : settings_(settings),
        dockerfile_(dockerfile),
        engine_(settings, std::move(instance), std::move(guests), io) {}

  Health health() override { return engine_.find()->health; }
  std::string address() override { return engine_.host(); }

  void ensure_image(const std::string& image, const ProgressSink& progress) override {
    if (inspect_image(engine_, image)) return;
    if (settings_.runs.builds_image && image == settings_.runs.image) {
      build_or_pull_image(engine_, image, dockerfile_, progress);
    } else {
      pull_image(engine_, image, progress);
    }
  }

  std::string image_id(const std::string& image) override {
    return text_at(inspect_image(engine_, image).value_or(Json::object()), "/Id");
  }

  NewSandbox create(const SandboxSpec& spec) override try {
    auto [ref, made] = launch(spec);
    made.guest = open_fenced_channel(ref, net::first_environment(spec));
    if (spec.takes_over) succeed(engine_, *spec.takes_over, ref, made.warnings);
    made.sandbox = *ref.sandbox;
    return made;
  } catch (const Error& error) {
    throw startup_failure(error, spec.ref);
  }

  std::shared_ptr<Spare> start_spare(const SandboxSpec& spec) override {
    auto [ref, made] = launch(spec);
    made.sandbox = *ref.sandbox;
    auto channel = net::hold_guest(engine_.io(), start_relay(engine_, ref));
    // The spare is claimed through this channel, which ends with this start.
    ensure_fence(engine_, ref);
    return make_spare(engine_, std::move(made), std::move(channel));
  }

  Connection connect(const SandboxRef& ref, IfStopped if_stopped) override {
    Connection connection;
    if (ref.is_service() && if_stopped == IfStopped::start) await_end_of_earlier_run(engine_, ref);
    // The stream breaks a moment before the engine knows that a container has stopped, so look again.
    for (int attempts_left = 2;; --attempts_left) {
      if (auto cause = restart_if_stopped(ref, if_stopped)) {
        connection.restarted_after = std::move(cause);
      }
      try {
        connection.guest = open_fenced_channel(ref);
        return connection;
      } catch (const Error& error) {
        if (error.code != ErrorCode::sandbox_backend_error || attempts_left == 0) throw;
        await_stop(ref.sandbox->container_id);
      }
    }
  }

  void read_kept_work(const SandboxRef& ref, const std::function<void(const KeptWork&)>& read) override {
    read_work_volume(engine_, ref, read);
  }

  SavedSnapshot save_snapshot(const SandboxRef& ref, const std::string& snapshot_id) override {
    return commit_snapshot(engine_, ref, snapshot_id);
  }

  SavedSnapshot save_template(const SandboxRef& ref, const std::string& snapshot_id) override {
    return commit_template(engine_, ref, snapshot_id);
  }

  OwnFilesWish describe_own_files(const SandboxRef& ref) override {
    return docker::describe_own_files(engine_, ref);
  }

  std::int64_t pass_own_files(const OwnFiles& files,
                              const std::vector<std::shared_ptr<Spare>>& spares) override {
    return fill_spares(files, spares);
  }

  void await_stop(const std::string& container_id) override try {
    engine_.send({.method = "POST",
                  .target = "/containers/" + url_encode(container_id) + "/wait?condition=not-running",
                  .timeout = std::chrono::seconds(1),
                  .on_body = [](std::string_view /*result*/) {}});
  } catch (const net::TransportError&) {
    return;
  }

  bool has_lost(const Snapshot& snapshot) override {
    const auto& source = snapshot.source.sandbox;
    return source && source->engine == engine_.host() && !inspect_image(engine_, snapshot_image(snapshot.id));
  }

  std::optional<DiskUse> measure_disk(const SandboxRef& ref, bool with_volumes) override {
    return docker::measure_disk(engine_, ref, with_volumes);
  }

  void stop(const SandboxRef& ref) override {
    const auto response = engine_.send("POST", container_path(ref) + "/kill");
    if (response.status != kConflict) expect(response, "stop the container");
  }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    auto objects = list_objects(engine_, experiment_id);
    if (!experiment_id) std::ranges::move(list_snapshots(engine_), std::back_inserter(objects));
    return objects;
  }

  std::vector<EngineObject> list_labelled(const std::optional<std::string>& identifier) override {
    return docker::list_labelled(engine_, identifier);
  }

  void remove(const EngineObject& object) override {
    if (object.role == labels::kEnvironmentRole) {
      for (const auto& spare : list_containers_on(engine_, image_id(snapshot_image(object.id))))
        remove_object(engine_, spare);
    }
    object.kind == EngineObject::Kind::snapshot ? remove_snapshot(engine_, object.id)
                                                : remove_object(engine_, object);
    remove_copy_mark(settings_, object.experiment_id);
    forget_fence(settings_, object.experiment_id);
  }

 private:
  /// Every command reaches a sandbox through a channel, so none runs before the fence stands.
  std::shared_ptr<Guest> open_fenced_channel(const SandboxRef& ref, const Environment& environment = {}) {
    ensure_fence(engine_, ref);
    auto guest = open_channel(engine_, ref, environment);
    // Someone may have restarted it in between. Any later restart ends the channel.
    ensure_fence(engine_, ref);
    return guest;
  }

  /// Makes the container, and starts it. The reference comes back with its sandbox.
  std::pair<SandboxRef, NewSandbox> launch(const SandboxSpec& spec) {
    // An engine that no guest can run on is refused before anything is made.
    engine_.guest_program();
    if (spec.ref.is_service()) check_services_can_run(engine_);
    auto placed = spec;
    auto& ref = placed.ref;
    NewSandbox made;
    check_fence(engine_, ref, made.warnings);
    made.limits = ref.limits =
        enforceable_limits(ref.limits, settings_, engine_.found()->info, made.warnings);
    auto inheritance = spec.takes_over ? inherit_from(engine_, *spec.takes_over, ref) : Inheritance{};
    const auto image = spec.takes_over   ? Json{{"Id", inheritance.image}}
                       : ref.snapshot_id ? inspect_snapshot(engine_, *ref.snapshot_id)
                                         : inspect_image(engine_, ref.base_image).value_or(Json::object());
    if (ref.snapshot_id) inheritance.image = snapshot_image(*ref.snapshot_id);
    ref.sandbox = {.engine = engine_.host(),
                   .image_id = text_at(image, "/Id"),
                   .network = make_network(engine_, ref),
                   .user = user_for(ref, settings_, text_at(image, "/Config/User"))};
    if (ref.identifier) ref.sandbox->policy_fingerprint = policy_fingerprint(settings_);

    auto request =
        container_request(placed, settings_, engine_.instance(), engine_.found()->info, inheritance);
    add_work_volume(engine_, ref, request, made.warnings);
    if (ref.is_service()) label_volumes(engine_, ref, image, request);
    if (!ref.identifier) keep_origin(request, image, engine_.found()->info);
    if (ref.is_read_only) load_workspace(placed, request);
    for (const auto& warning : create_container(engine_, request, ref)) {
      made.warnings.push_back("Docker warns: " + warning);
    }
    if (!is_ready_to_start(engine_, ref, image))
      deliver_guest(engine_, ref, first_tmp(ref, image, settings_));
    start_container(engine_, ref);
    made.entrypoint = entrypoint_of(image);
    return {std::move(ref), std::move(made)};
  }

  /// Through a container that is gone before the sandbox starts, so that no path there leads to a writable
  /// view of the volume.
  void load_workspace(const SandboxSpec& spec, const Json& sandbox_request) {
    auto loading = spec.ref;
    expect(create_volume(engine_, loading, workspace_volume(loading)), "create the workspace's volume");
    Courier loader(engine_, loader_request(sandbox_request, loading, engine_.instance()),
                   "create the container");
    loading.sandbox->container_id = loader.id();
    loading.network_mode = NetworkMode::none;
    deliver_guest(engine_, loading);
    start_container(engine_, loading);
    spec.fill_workspace(*open_channel(engine_, loading));
    loader.dismiss();
  }

  std::optional<std::string> restart_if_stopped(const SandboxRef& ref, IfStopped if_stopped) {
    const auto found = expect_if_found(inspect_unpaused(engine_, ref), "inspect the container");
    if (!found) check_same_engine(*ref.sandbox, engine_.host());
    const auto container = found.value_or(Json());
    const auto status = field<std::string>(container, "/State/Status", "removing");
    if (status == "removing" || status == "dead") throw container_gone(*ref.sandbox);
    if (field<bool>(container, "/State/Running")) return std::nullopt;
    if (if_stopped == IfStopped::fail) {
      throw net::backend_error("The sandbox has stopped.");
    }
    restart(ref, container);
    const bool had_tmp_in_memory = field(container, "/HostConfig/Tmpfs", Json::object()).contains("/tmp");
    return why_stopped(container, uses_gvisor(settings_, engine_.found()->info)) +
           (had_tmp_in_memory ? ", which emptied its /tmp" : "");
  }

  void restart(const SandboxRef& ref, const Json& container) {
    restore_network(engine_, ref);
    const bool mounts_project =
        ref.is_read_only && std::ranges::any_of(list_at(container, "/Mounts"), is_bind_mount);
    try {
      // A command may have deleted the guest. Some engines take no upload beside nested bind mounts.
      if (!mounts_project) deliver_guest(engine_, ref);
      start_container(engine_, ref);
    } catch (Error& error) {
      if (error.code != ErrorCode::sandbox_backend_error || !ref.is_read_only) throw;
      error.message +=
          " A read-only workspace holds no changes: destroy this experiment, and create a new one.";
      throw;
    }
  }

  const Settings& settings_;
  std::string_view dockerfile_;
  Engine engine_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      std::string_view dockerfile, net::IoThread& io) {
  return std::make_unique<DockerBackend>(settings, std::move(instance), std::move(guests), dockerfile, io);
}

}  // namespace sandbox::docker

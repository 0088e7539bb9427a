#include "backends/kubernetes/kubernetes_backend.hpp"

#include <atomic>

#include <fmt/format.h>

#include "backends/kubernetes/copies.hpp"
#include "backends/kubernetes/delivery.hpp"
#include "backends/kubernetes/hardening.hpp"
#include "backends/kubernetes/isolation.hpp"
#include "backends/kubernetes/labels.hpp"
#include "backends/kubernetes/pod_exec.hpp"
#include "backends/kubernetes/pod_state.hpp"
#include "backends/kubernetes/services.hpp"
#include "core/base/ids.hpp"
#include "core/base/url.hpp"
#include "core/policy/runs.hpp"
#include "guest/shared/messages.hpp"
#include "net/guest_client.hpp"

namespace sandbox::kubernetes {
namespace {

using namespace std::chrono_literals;

void check_support(const SandboxSpec& spec) {
  if (spec.runs_entrypoint) {
    throw Error(ErrorCode::unsupported,
                "Kubernetes does not tell what an image's entrypoint is, so run_entrypoint needs Docker. "
                "Start the service with execute_experiment and background=true.");
  }
  if (spec.ref.network_mode == NetworkMode::restricted) {
    throw Error(ErrorCode::unsupported,
                "Network mode 'restricted' needs Docker: a pod has no network of its own. Use 'allowlist', "
                "or 'enabled'.");
  }
}

Strings shortfalls(const SandboxRef& ref) {
  Strings warnings{
      "Kubernetes has no pids limit for one pod. Only the node's podPidsLimit holds, if it has one."};
  if (ref.sandbox->user.empty()) {
    warnings.emplace_back(
        "On Kubernetes commands run as root even if the image names a user, unless 'user' or "
        "SANDBOX_MCP_SANDBOX_USER does.");
  }
  return warnings;
}

/// The pod's node pulls its image, and the kubelet evicts a pod that holds too much.
class KubernetesBackend : public Backend, public SavesSnapshots, public FindsByLabel {
 public:
  KubernetesBackend(const Settings& settings, std::string instance, GuestPrograms guests, net::IoThread& io)
      : settings_(settings), cluster_(settings, std::move(instance), std::move(guests), io) {}

  Health health() override {
    // Anybody may read the version.
    expect(cluster_.send("GET", "pods?limit=1"), "list sandboxes");
    const auto version = expect(cluster_.send("GET", "/version"), "tell its version");
    const auto platform = text_at(version, "/platform");
    return {.backend = "kubernetes",
            .docker_host = cluster_.address(),
            .server_version = text_at(version, "/gitVersion"),
            .api_version = text_at(version, "/major") + "." + text_at(version, "/minor"),
            .os = platform.substr(0, platform.find('/')),
            .arch = platform.substr(platform.find('/') + 1)};
  }

  NewSandbox create(const SandboxSpec& spec) override try {
    check_support(spec);
    auto ref = spec.ref;
    if (ref.is_service()) {
      auto made = prepare_service(cluster_, spec);
      ref.sandbox = made.sandbox;
      made.guest = greet(ref, kGuestPath, {}, place_of_service(ref).container).guest;
      return made;
    }
    if (ref.snapshot_id) open_snapshot(settings_, *ref.snapshot_id);
    ref.sandbox = {.engine = cluster_.address(),
                   .network = name_of(ref.network_mode),
                   .user = user_for(ref, settings_, ""),
                   .policy_fingerprint = ref.identifier ? policy_fingerprint(settings_) : ""};
    ref.sandbox->image_id = text_at(container_status(start_pod(spec, ref), settings_), "/imageID");

    NewSandbox made{.sandbox = *ref.sandbox, .limits = ref.limits, .warnings = shortfalls(ref)};
    if (ref.snapshot_id && !ref.is_read_only) restore_workspace(cluster_, ref);
    const bool inherits =
        spec.takes_over && is_running(cluster_.find_pod(*spec.takes_over, "read the old pod"), settings_);
    if (inherits) take_over_files(cluster_, *spec.takes_over, ref);
    // Process 1 may still be the shell that waits for the guest.
    made.guest = greet(ref, kGuestPath, net::first_environment(spec)).guest;
    if (spec.takes_over) succeed(*spec.takes_over, inherits, made.warnings);
    return made;
  } catch (const Error& error) {
    throw startup_failure(error, spec.ref);
  }

  Connection connect(const SandboxRef& ref, IfStopped if_stopped) override {
    if (ref.is_service()) return connect_service(ref, if_stopped);
    const auto& name = ref.sandbox->container_id;
    // A stream breaks some seconds before the pod's status tells why, so look again.
    for (int attempt = 0;; ++attempt) {
      const auto pod = running_pod(ref, if_stopped);
      try {
        // /proc/1/exe outlives the guest's file, but is a shell if the container has restarted without that.
        if (attempt % 2 == 1) deliver_guest(cluster_, {name});
        auto [guest, was_first] = greet(ref, attempt % 2 == 1 ? kGuestPath : "/proc/1/exe", {});
        return {std::move(guest),
                was_first ? std::optional(await_restart_cause(cluster_, pod)) : std::nullopt};
      } catch (const Error& error) {
        if (error.code != ErrorCode::sandbox_backend_error || attempt == 3) throw;
        if (attempt == 0) continue;
        const auto status = container_status(pod, settings_);
        cluster_.await_pod(name, 5s,
                           [&](const Json& seen) { return container_status(seen, settings_) != status; });
      }
    }
  }

  SavedSnapshot save_snapshot(const SandboxRef& ref, const std::string& snapshot_id) override {
    running_pod(ref, IfStopped::start);
    return ref.is_service() ? save_service(cluster_, place_of_service(ref), snapshot_id)
                            : save_workspace(cluster_, ref, snapshot_id);
  }

  bool has_lost(const Snapshot& snapshot) override {
    const auto& source = snapshot.source.sandbox;
    return source && source->engine.find(kNamespaceMark) != std::string::npos &&
           is_snapshot_missing(settings_, snapshot.id);
  }

  void stop(const SandboxRef& /*ref*/) override {
    throw Error(ErrorCode::unsupported,
                "A pod cannot be stopped and keep its files. Destroy the experiment.");
  }

  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override {
    auto objects = list_objects(cluster_, experiment_id);
    if (!experiment_id) std::ranges::move(list_snapshots(settings_), std::back_inserter(objects));
    return objects;
  }

  std::vector<EngineObject> list_labelled(const std::optional<std::string>& identifier) override {
    return kubernetes::list_labelled(cluster_, identifier);
  }

  void remove(const EngineObject& object) override {
    if (object.kind == EngineObject::Kind::snapshot) return remove_snapshot(settings_, object.id);
    if (object.kind == EngineObject::Kind::container) return remove_pod(object.id, object.experiment_id);
    // Whatever is left under it would get the network back.
    const auto cell =
        cluster_.send("GET", "pods?labelSelector=" + url_encode(kCell + ("=" + object.experiment_id)));
    for (const auto& pod : items_in(cell)) {
      if (!experiment_of(pod).empty())
        throw net::backend_error("A NetworkPolicy stays, since its pod is still there.");
      remove_pod(text_at(pod, "/metadata/name"), "");
    }
    const auto response = cluster_.send("DELETE", "networkpolicies/" + url_encode(object.id));
    if (response.status != kNotFound) expect(response, "delete the NetworkPolicy");
  }

 private:
  /// Its guest is away for as long as the sandbox's is, and then starts afresh.
  Connection connect_service(const SandboxRef& ref, IfStopped if_stopped) {
    const auto container = place_of_service(ref).container;
    for (int attempts_left = 2;; --attempts_left) {
      const auto pod = running_pod(ref, if_stopped);
      check_service_lives(pod, ref, settings_);
      try {
        auto [guest, was_first] = greet(ref, "/proc/1/exe", {}, container);
        return {std::move(guest),
                was_first ? std::optional<std::string>("its sandbox had stopped") : std::nullopt};
      } catch (const Error& error) {
        if (error.code != ErrorCode::sandbox_backend_error || attempts_left == 0) throw;
        const auto status = container_status(pod, settings_, container);
        cluster_.await_pod(ref.beside, 3s, [&](const Json& seen) {
          return container_status(seen, settings_, container) != status;
        });
      }
    }
  }

  Json create_pod(SandboxRef& ref) {
    auto& sandbox = *ref.sandbox;
    const bool asks_for_whole_disk = gives_only_requested_disk_;
    const auto create = [&](const std::string& name) {
      sandbox.container_id = name;
      if (ref.identifier) sandbox.name = name;
      return cluster_.send("POST", "pods", pod_request(cluster_, ref, asks_for_whole_disk));
    };
    auto response = create(ref.identifier ? sandbox_name(*ref.identifier) : object_name(ref));
    if (ref.identifier && response.status == kConflict) {
      response = create(fallback_sandbox_name(*ref.identifier, ref.experiment_id));
    }
    auto pod = expect(response, "create the pod");
    if (asks_for_whole_disk || !is_held_to_its_request(pod, settings_)) return pod;
    gives_only_requested_disk_ = true;
    remove_pod(sandbox.container_id, ref.experiment_id);
    return create_pod(ref);
  }

  void load_workspace(const SandboxSpec& spec, SandboxRef loading) {
    const Place loader{loading.sandbox->container_id, kLoader};
    await_start(cluster_, loader, spec);
    deliver_guest(cluster_, loader);
    loading.network_mode = NetworkMode::none;
    const auto guest = greet(loading, kGuestPath, {}, kLoader).guest;
    spec.fill_workspace(*guest);
    // No signal reaches process 1 from inside, so a last command leaves it no time to be idle.
    const auto ignore = [](const auto&... /*news*/) {};
    const auto last =
        guest->run({.id = new_id(kJobPrefix), .argv = {kGuestPath, "size"}, .launch = {.idle_limit = 1ms}},
                   {ignore, ignore, ignore, ignore});
    await_start(cluster_, {loader.pod}, spec);
  }

  /// No command of the user's runs in the pod until this has returned.
  Json start_pod(const SandboxSpec& spec, SandboxRef& ref) {
    std::optional<Isolation> isolation;
    if (!ref.has_network_interface()) isolation.emplace(cluster_, spec);
    auto pod = create_pod(ref);
    if (isolation) isolation->begin(pod);
    if (ref.is_read_only) load_workspace(spec, ref);
    pod = await_start(cluster_, {ref.sandbox->container_id}, spec);
    deliver_guest(cluster_, {ref.sandbox->container_id});
    if (isolation) isolation->prove(pod);
    return pod;
  }

  net::Greeting greet(const SandboxRef& ref, const char* program, const Environment& environment,
                      const std::optional<std::string>& container = std::nullopt) {
    Strings relay{program, "relay"};
    if (ref.is_service()) relay.emplace_back(wire::kBesideSandbox);
    auto stream = open_stream(cluster_, {ref.sandbox->container_id, container}, relay);
    return net::greet_guest(cluster_.io(), std::move(stream), ref, environment);
  }

  Json running_pod(const SandboxRef& ref, IfStopped if_stopped) {
    const auto& sandbox = ref.sandbox.value();
    // A later sandbox may have the same name.
    const auto is_gone = [&](const Json& pod) { return experiment_of(pod) != ref.experiment_id; };
    auto pod = cluster_.await_pod(sandbox.container_id, cluster_.timeout(), [&](const Json& seen) {
      return if_stopped == IfStopped::fail || is_gone(seen) || has_ended(seen) || is_being_deleted(seen) ||
             is_running(seen, settings_);
    });
    if (is_gone(pod)) {
      check_same_engine(sandbox, cluster_.address());
      throw container_gone(
          sandbox, "The sandbox's pod was removed from outside, as by an eviction or the loss of its node.");
    }
    if (has_ended(pod) || is_being_deleted(pod)) throw container_gone(sandbox, why_ended(pod, settings_));
    if (is_running(pod, settings_)) return pod;
    throw net::backend_error(fmt::format(
        "The sandbox has stopped because {}. The cluster starts it again, with its workspace, after a "
        "pause of up to five minutes: call again.",
        why_restarted(pod, settings_)));
  }

  void succeed(const std::string& old_pod, bool has_its_files, Strings& warnings) {
    warnings.emplace_back(
        has_its_files
            ? "This sandbox took over /workspace and /artifacts from mcp-sandboxd's pod, and nothing else."
            : "This is a new, empty sandbox, because mcp-sandboxd's pod was not running.");
    try {
      remove_pod(old_pod, "");
    } catch (const Error& error) {
      warnings.push_back("The pod that this sandbox took over may still be there. " + error.message);
    }
  }

  /// Never by force, which would drop the pod's policy while its processes still run.
  void remove_pod(const std::string& name, const std::string& experiment_id) {
    const auto pod = cluster_.find_pod(name, "read the pod");
    if (pod.is_null() || experiment_of(pod) != experiment_id) return;
    const auto uid = text_at(pod, "/metadata/uid");
    const auto response = cluster_.send("DELETE", pod_path(name),
                                        {{"gracePeriodSeconds", 1}, {"preconditions", {{"uid", uid}}}});
    if (response.status == kNotFound || response.status == kConflict) return;
    expect(response, "delete the pod");
    const auto is_gone = [&](const Json& seen) { return text_at(seen, "/metadata/uid") != uid; };
    if (is_gone(cluster_.await_pod(name, cluster_.timeout(), is_gone))) return;
    throw net::backend_error(fmt::format(
        "Pod {} is still terminating after {} s. Ask the user to look at its node and its finalizers.", name,
        cluster_.timeout().count()));
  }

  const Settings& settings_;
  Cluster cluster_;
  /// Learned from the first pod.
  std::atomic<bool> gives_only_requested_disk_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      net::IoThread& io) {
  return std::make_unique<KubernetesBackend>(settings, std::move(instance), std::move(guests), io);
}

}  // namespace sandbox::kubernetes

#include "backends/kubernetes/pod_state.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/base/url.hpp"

namespace sandbox::kubernetes {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The cluster's words, to go inside a sentence.
std::string words_at(const Json& json, const char* pointer) {
  auto text = printable(abbreviate(trim(text_at(json, pointer)), 600));
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// The entry of a list that has this text at `key`, or null.
Json entry_with(const Json& list, const char* key, const std::string& text) {
  for (const auto& entry : list) {
    if (text_at(entry, key) == text) return entry;
  }
  return nullptr;
}

Json condition(const Json& pod, const char* type) {
  return entry_with(list_at(pod, "/status/conditions"), "/type", type);
}

Error not_started(const std::string& cause, const std::string& fix) {
  return net::backend_error(fmt::format("The pod did not start: {}. {}.", cause, fix), {{"reason", cause}});
}

/// Throws if waiting will not help.
bool has_started(const Json& pod, const Place& place, const Settings& settings) {
  if (pod.is_null()) throw not_started("it was deleted", "Call again");
  if (has_ended(pod) || is_being_deleted(pod)) throw net::backend_error(why_ended(pod, settings));
  const auto container = container_status(pod, settings, place.container);
  const auto reason = text_at(container, "/state/waiting/reason");
  const auto message = words_at(container, "/state/waiting/message");
  if (RE2::FullMatch(reason,
                     "ErrImage.*|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable")) {
    const auto image = text_at(container, "/image");
    throw Error(
        ErrorCode::invalid_image,
        fmt::format(
            "The cluster could not pull '{}': {}. Check its name. For a private registry, ask the user "
            "to add imagePullSecrets to the namespace's default ServiceAccount.",
            image, message),
        {{"image", image}, {"reason", message}});
  }
  const auto exit = last_exit(container);
  if (text_at(exit, "/reason") == "OOMKilled")
    throw not_started("it ran out of memory (OOMKilled)", "Give it a higher memory_limit");
  if (exit.is_null() && !reason.ends_with("Error"))
    return !field<Json>(container, "/state/running").is_null();
  const auto said = exit.is_null() ? message : words_at(exit, "/message");
  throw not_started(said.empty() ? why_restarted(pod, settings) : said,
                    "On Kubernetes an image needs sh, sleep, head, chmod and mv");
}

/// Null if there is none, or the server may not read them.
Json latest_event(Cluster& cluster, const Json& pod) {
  const auto response = cluster.send(
      "GET", "events?fieldSelector=involvedObject.uid%3D" + url_encode(text_at(pod, "/metadata/uid")));
  Json latest;
  for (const auto& event :
       response.succeeded() ? list_at(parse_json(response.body), "/items") : Json::array()) {
    if (text_at(event, "/lastTimestamp") >= text_at(latest, "/lastTimestamp")) latest = event;
  }
  return latest;
}

}  // namespace

Json container_status(const Json& pod, const Settings& settings, const std::optional<std::string>& name) {
  const auto wanted = name.value_or(settings.cluster.container_name);
  const auto status = entry_with(list_at(pod, "/status/containerStatuses"), "/name", wanted);
  return status.is_null() ? entry_with(list_at(pod, "/status/initContainerStatuses"), "/name", wanted)
                          : status;
}

Json last_exit(const Json& container) {
  const auto current = field<Json>(container, "/state/terminated");
  return current.is_null() ? field<Json>(container, "/lastState/terminated") : current;
}

bool has_ended(const Json& pod) {
  const auto phase = text_at(pod, "/status/phase");
  // Services outlast their sandbox by some minutes.
  const auto sandbox =
      entry_with(list_at(pod, "/status/containerStatuses"), "/name", text_at(pod, "/spec/containers/0/name"));
  return phase == "Succeeded" || phase == "Failed" || field(sandbox, "/state/terminated/exitCode", 1) == 0;
}

bool is_being_deleted(const Json& pod) { return !text_at(pod, "/metadata/deletionTimestamp").empty(); }

bool is_running(const Json& pod, const Settings& settings) {
  return !has_ended(pod) && !field<Json>(container_status(pod, settings), "/state/running").is_null();
}

std::string why_ended(const Json& pod, const Settings& settings) {
  const auto reason = words_at(pod, "/status/reason");
  const auto message = words_at(pod, "/status/message");
  if (!reason.empty()) {
    const bool is_for_disk =
        RE2::PartialMatch(message, "(?i)ephemeral|emptydir") && message.find("exceed") != std::string::npos;
    return fmt::format("The cluster ended the sandbox's pod, and its files are gone ({}: {}).{}", reason,
                       message,
                       is_for_disk ? fmt::format(" Its disk limit is {} (SANDBOX_MCP_MAX_DISK_BYTES).",
                                                 format_byte_size(settings.max_disk_bytes))
                                   : "");
  }
  if (const auto disruption = condition(pod, "DisruptionTarget"); text_at(disruption, "/status") == "True") {
    return fmt::format("The cluster evicted the sandbox's pod, and its files are gone ({}: {}).",
                       words_at(disruption, "/reason"), words_at(disruption, "/message"));
  }
  if (is_being_deleted(pod)) return "The sandbox's pod was removed from outside.";
  if (text_at(pod, "/status/phase") != "Failed")
    return "The sandbox's pod stopped when its time was up, and its files are gone.";
  return fmt::format("The sandbox's pod failed because {}, and its files are gone.",
                     why_restarted(pod, settings));
}

std::string why_restarted(const Json& pod, const Settings& settings) {
  const auto exit = last_exit(container_status(pod, settings));
  if (text_at(exit, "/reason") == "OOMKilled") return "it ran out of memory (OOMKilled)";
  return exit.is_null() ? "its container had stopped"
                        : fmt::format("it had stopped with exit code {}", field<int>(exit, "/exitCode"));
}

std::string await_restart_cause(Cluster& cluster, const Json& pod) {
  const auto& settings = cluster.settings();
  const auto shows_exit = [&](const Json& seen) {
    return !last_exit(container_status(seen, settings)).is_null();
  };
  try {
    return why_restarted(cluster.await_pod(text_at(pod, "/metadata/name"), 5s, shows_exit), settings);
  } catch (const Error&) {
    // The guest tells of a restart only once, so that must be passed on even without its cause.
    return why_restarted(pod, settings);
  }
}

Json await_start(Cluster& cluster, const Place& place, const SandboxSpec& spec) {
  const auto& settings = cluster.settings();
  for (const auto began = Clock::now();;) {
    auto pod = cluster.await_pod(place.pod, 2s,
                                 [&](const Json& seen) { return has_started(seen, place, settings); });
    if (has_started(pod, place, settings)) return pod;
    if (spec.cancellation.stop_requested())
      throw not_started("it was destroyed while it waited", "Create another");

    const auto scheduling = condition(pod, "PodScheduled");
    const bool has_node = !text_at(pod, "/spec/nodeName").empty();
    const auto event = has_node ? latest_event(cluster, pod) : scheduling;
    const auto news = event.is_null() ? "the cluster gives no reason" : words_at(event, "/message");
    if (spec.progress) spec.progress({"The pod is Pending: " + news});
    const bool may_be_pulling = has_node && text_at(event, "/type") != "Warning";
    const std::chrono::seconds patience(may_be_pulling ? settings.image_pull_timeout_seconds
                                                       : settings.docker_timeout_seconds);
    if (Clock::now() - began < patience) continue;
    throw not_started(
        fmt::format("it was still Pending after {} s ({})", patience.count(), news),
        may_be_pulling ? "Ask the user to raise SANDBOX_MCP_IMAGE_PULL_TIMEOUT_SECONDS"
        : has_node     ? "Ask the user to look at the node"
                   : "Ask for less cpu or memory, or destroy a sandbox. If the cluster adds nodes, ask the "
                     "user to raise SANDBOX_MCP_DOCKER_TIMEOUT_SECONDS");
  }
}

}  // namespace sandbox::kubernetes

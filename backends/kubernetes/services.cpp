#include "backends/kubernetes/services.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "backends/kubernetes/copies.hpp"
#include "backends/kubernetes/delivery.hpp"
#include "backends/kubernetes/hardening.hpp"
#include "backends/kubernetes/pod_exec.hpp"
#include "backends/kubernetes/pod_state.hpp"
#include "core/base/log.hpp"
#include "core/base/text.hpp"

namespace sandbox::kubernetes {
namespace {

struct ImageFacts {
  Entrypoint entrypoint;
  std::string user;
};

/// Kubernetes does not tell what an image starts. So a pod of its own starts it, and shows its process 1.
class Inspection {
 public:
  Inspection(Cluster& cluster, const SandboxSpec& spec, const Json& pod, const Strings& command,
             const Strings& arguments)
      : cluster_(cluster), spec_(spec), argument_count_(arguments.size()) {
    const auto request = inspection_request(cluster, spec.ref, pod, command, as_literals(arguments));
    name_ = text_at(
        expect(cluster.send("POST", "pods", request), "create a pod that shows what the image starts"),
        "/metadata/name");
  }
  Inspection(const Inspection&) = delete;
  Inspection& operator=(const Inspection&) = delete;

  ~Inspection() {
    try {
      cluster_.send("DELETE", pod_path(name_));
    } catch (const std::exception& error) {
      log::warning("inspection_not_removed", {{"engine_id", name_}, {"reason", error.what()}});
    }
  }

  /// Nothing if the program ended first, as only one with no loader can.
  std::optional<ImageFacts> look() {
    await_start(cluster_, {name_, kLoader}, spec_);
    try {
      deliver_guest(cluster_, {name_, kLoader});
    } catch (const Error& error) {
      // The loader ends as soon as it has the guest, which may cut the delivery's last word short.
      if (error.code != ErrorCode::sandbox_backend_error) throw;
    }
    try {
      await_start(cluster_, {name_}, spec_);
      return read_facts();
    } catch (const Error&) {
      if (has_ended(cluster_.await_pod(name_, std::chrono::seconds(5), has_ended))) return std::nullopt;
      throw;
    }
  }

 private:
  /// A kubelet would fill in `$(NAME)`, and take `$$` for one.
  static Strings as_literals(Strings words) {
    for (auto& word : words) RE2::GlobalReplace(&word, RE2(R"(\$)", RE2::Latin1), "$$");
    return words;
  }

  ImageFacts read_facts() {
    PodCommand asking(cluster_, {name_}, {kGuestPath, "entrypoint"}, "tell what its image starts");
    std::string answer;
    for (auto more = asking.read(); more && std::ssize(answer) < kMiB; more = asking.read()) answer += *more;
    asking.finish();
    const auto fields = split(answer, '\0');
    // The last zero byte leaves an empty piece.
    if (fields.size() < 4 || fields.size() - 3 < argument_count_)
      throw net::backend_error("The pod did not tell what its image starts.");
    return {{.argv = {fields.begin() + 2, fields.end() - 1},
             .workdir = std::string(fields[1]),
             .command_words = argument_count_},
            fields[0] == "0:0" ? "" : std::string(fields[0])};
  }

  Cluster& cluster_;
  const SandboxSpec& spec_;
  std::size_t argument_count_;
  std::string name_;
};

ImageFacts inspect_image(Cluster& cluster, const SandboxSpec& spec, const Json& pod) {
  const auto& service = spec.service.value();
  const Strings waiting{kGuestPath, "wait"};
  std::optional<ImageFacts> facts;
  if (service.entrypoint) {
    facts = Inspection(cluster, spec, pod, waiting, {}).look();
  } else if (!service.command.empty()) {
    // Its own command may end at once, or be a script, which would pass for an entrypoint.
    facts = Inspection(cluster, spec, pod, {}, waiting).look();
  }
  if (!facts) facts = Inspection(cluster, spec, pod, {}, service.command).look();
  if (facts) return *facts;
  throw Error(
      ErrorCode::invalid_image,
      fmt::format("Kubernetes does not tell what '{}' starts, and that program ended before it could be "
                  "seen. Give the service an entrypoint in a compose file.",
                  service.image));
}

}  // namespace

Place place_of_service(const SandboxRef& ref) { return {ref.beside, container_of_role(ref.role)}; }

NewSandbox prepare_service(Cluster& cluster, const SandboxSpec& spec) {
  const auto& ref = spec.ref;
  const auto& settings = cluster.settings();
  const auto place = place_of_service(ref);
  const auto pod = await_start(cluster, place, spec);
  // A copy has its source's entrypoint and user.
  const auto facts = ref.snapshot_id ? ImageFacts{} : inspect_image(cluster, spec, pod);
  if (ref.snapshot_id) restore_service(cluster, place, *ref.snapshot_id);
  return {.sandbox = {.container_id = place.pod,
                      .engine = cluster.address(),
                      .image_id = text_at(container_status(pod, settings, place.container), "/imageID"),
                      .user = user_for(ref, settings, facts.user)},
          .limits = ref.limits,
          .entrypoint = facts.entrypoint};
}

void check_service_lives(const Json& pod, const SandboxRef& ref, const Settings& settings) {
  const auto status = container_status(pod, settings, container_of_role(ref.role));
  if (last_exit(status).is_null()) return;
  const auto is_for_memory = [&](const char* reason) { return text_at(status, reason) == "OOMKilled"; };
  throw service_gone(ref.sandbox.value(), is_for_memory("/state/terminated/reason") ||
                                                  is_for_memory("/lastState/terminated/reason")
                                              ? fmt::format("ran out of memory ({}) and lost its files",
                                                            format_byte_size(ref.limits.memory_bytes))
                                              : "was stopped by the cluster and lost its files");
}

}  // namespace sandbox::kubernetes

#include "docker/pauses.hpp"

#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "core/base/ids.hpp"

namespace sandbox::docker {
namespace {

std::string mark_path(const Settings& settings, const std::string& experiment_id) {
  return settings.state_dir + "/copying-" + experiment_id;
}

enum class Copier { none, alive, dead };

Copier find_copier(const std::string& mark) {
  const Descriptor file(::open(mark.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return Copier::none;
  return ::flock(file.get(), LOCK_SH | LOCK_NB) == 0 ? Copier::dead : Copier::alive;
}

Error still_paused(const SandboxRef& ref, Copier copier) {
  return {ErrorCode::sandbox_backend_error,
          copier == Copier::alive
              ? "The sandbox is paused while it is copied for a fork or a snapshot. Call again."
              : fmt::format("The sandbox was paused from outside. Ask the user to run `docker unpause {}`.",
                            ref.sandbox->container_id.substr(0, 12)),
          {{"reason", "paused"}},
          Cause::container_paused};
}

}  // namespace

// On a full disk there is no mark, and the copy goes on without.
CopyMark::CopyMark(const Settings& settings, const SandboxRef& ref)
    : path_(mark_path(settings, ref.experiment_id)),
      file_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
  if (file_) ::flock(file_.get(), LOCK_EX);
}

CopyMark::~CopyMark() { ::unlink(path_.c_str()); }

net::HttpResponse inspect_unpaused(Engine& engine, const SandboxRef& ref) {
  using namespace std::chrono_literals;
  // Enough for a commit that left no mark, such as the user's own.
  constexpr auto kPatienceWithOthers = 5s;
  const auto mark = mark_path(engine.settings(), ref.experiment_id);
  for (const auto began = std::chrono::steady_clock::now();; std::this_thread::sleep_for(100ms)) {
    const auto copier = find_copier(mark);
    if (copier == Copier::dead) {
      // Refused if the engine has finished the copy, and has ended the pause itself.
      engine.send("POST", container_path(ref) + "/unpause");
      ::unlink(mark.c_str());
    }
    auto response = engine.send("GET", container_path(ref) + "/json");
    if (text_at(parse_json(response.body), "/State/Status") != "paused") return response;
    const auto waited = std::chrono::steady_clock::now() - began;
    if (waited > (copier == Copier::alive ? engine.timeout() : kPatienceWithOthers))
      throw still_paused(ref, copier);
  }
}

void remove_copy_mark(const Settings& settings, const std::string& experiment_id) {
  if (id_number(experiment_id, kExperimentPrefix)) ::unlink(mark_path(settings, experiment_id).c_str());
}

}  // namespace sandbox::docker

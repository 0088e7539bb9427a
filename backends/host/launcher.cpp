#include "backends/host/launcher.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "backends/host/trees.hpp"
#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/os/child_process.hpp"
#include "guest/shared/keeper.hpp"
#include "net/guest_client.hpp"

namespace sandbox::host {

std::string_view own_architecture() {
#ifdef __x86_64__
  return "amd64";
#else
  return "arm64";
#endif
}

Bubblewrap Launcher::bubblewrap() {
  const std::scoped_lock lock(mutex_);
  if (!bubblewrap_) bubblewrap_ = find_bubblewrap(settings_);
  return *bubblewrap_;
}

/// Named after its content, since servers of several versions may share the folder.
std::string Launcher::place_guest() {
  const std::scoped_lock lock(mutex_);
  const auto program = guest_for(guests_, "linux", own_architecture()).bytes;
  if (guest_path_.empty())
    guest_path_ = SandboxFolder::all_in(settings_) + "/guest-" + sha256_of(program).substr(0, 16);
  if (struct stat file{}; ::stat(guest_path_.c_str(), &file) == 0 && file.st_size == std::ssize(program))
    return guest_path_;
  const auto draft = guest_path_ + new_id(".");
  if (const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700));
      !file || !write_all(file.get(), program) || ::fdatasync(file.get()) != 0)
    throw storage_error("write", draft);
  if (::rename(draft.c_str(), guest_path_.c_str()) != 0) throw storage_error("write", guest_path_);
  return guest_path_;
}

std::shared_ptr<net::Duplex> Launcher::adopt(Descriptor socket) {
  return io_.adopt(std::make_unique<net::Socket>(std::move(socket)), "");
}

std::shared_ptr<net::Channel> Launcher::reach(const SandboxFolder& folder) {
  auto socket = folder.enter();
  return socket ? net::Channel::start(io_, adopt(std::move(socket))) : nullptr;
}

Descriptor Launcher::start_keeper(const Start& start, const Strings& program, Descriptor lock,
                                  const std::function<void()>& meanwhile) {
  const auto& folder = start.folder;
  const auto& limits = start.ref.limits;
  os::Program keeper{{start.guest, "keep", folder.path(), std::to_string(limits.memory_bytes),
                      std::to_string(limits.pids), start.cgroup.path},
                     start.layout.variables};
  append(keeper.argv, program);
  ::unlink((folder / keeper::kCauseFile).c_str());
  Descriptor socket;
  try {
    const Descriptor log(::open((folder / "log").c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    const auto door = folder.open_door();
    socket = folder.enter();
    os::ChildProcess first_process(keeper, door.get(), lock.get(), log.get());
    meanwhile();
    first_process.await_end();
    lock = Descriptor();
  } catch (const os::HelperError& fault) {
    throw Error(ErrorCode::sandbox_backend_error,
                fmt::format("{} {}. The state directory must be on a file system that runs programs.",
                            start.guest, fault.what()));
  }
  return socket;
}

std::shared_ptr<net::Channel> Launcher::await_guest(const Start& start, Descriptor socket) try {
  return net::hold_guest(io_, adopt(std::move(socket)));
} catch (const Error&) {
  start.folder.stop();
  throw explain_failed_start(start.folder.read("log"), start.bubblewrap);
}

Launcher::Started Launcher::start(const SandboxRef& ref, const SandboxFolder& folder, const Layout& layout,
                                  Descriptor lock, std::function<void()> meanwhile) {
  const auto program = bubblewrap();
  const auto guest = place_guest();
  const auto secrets = std::async(std::launch::async, [&] { return secrets_of(layout, ref); }).share();
  Started started;
  // On a first start, no folder is an overlay yet.
  const bool may_copy = ::access((folder / "lent").c_str(), F_OK) != 0;
  for (bool uses_overlays = !overlays_fail_;; uses_overlays = false) {
    const auto cgroup = make_cgroup(ref.experiment_id, ref.limits);
    try {
      const Start start{ref, folder, layout, secrets, cgroup, program, guest, uses_overlays};
      const auto prepared = prepare_start(start);
      // After any later start, another server's command may come at once.
      if (!meanwhile) prepared.furnish();
      auto socket = start_keeper(start, prepared.program, std::move(lock), [&] {
        if (!meanwhile) return;
        prepared.furnish();
        std::exchange(meanwhile, {})();
      });
      started.channel = await_guest(start, std::move(socket));
    } catch (const Error& error) {
      if (!cgroup.path.empty()) ::rmdir(cgroup.path.c_str());
      const bool blames_overlay = error.message.find("not hide") != std::string::npos ||
                                  (error.code == ErrorCode::sandbox_backend_error &&
                                   error.message.find("overlay") != std::string::npos);
      if (!uses_overlays || !may_copy || !blames_overlay) throw;
      overlays_fail_ = true;
      lock = folder.stop();
      remove_tree(folder / "lent");
      continue;
    }
    started.secrets = secrets.get();
    started.warnings = weaker_limits(cgroup);
    if (!uses_overlays && !layout.lent.empty()) {
      started.warnings.emplace_back(
          "The installed dependencies were copied, which is slow, and the package caches were left out. "
          "Sharing them takes Linux 5.11, and a state directory on a local disk.");
    }
    return started;
  }
}

}  // namespace sandbox::host

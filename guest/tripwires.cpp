#include "guest/tripwires.hpp"

#include <set>

#include <sys/inotify.h>
#include <sys/stat.h>

#include "guest/system.hpp"

namespace sandbox::guest {

std::vector<std::string> Tripwires::replace(const Workspace& workspace,
                                            const std::vector<std::string>& paths) {
  const auto modified_ns = [&](const std::string& path) {
    struct stat file{};
    return ::lstat(workspace.absolute(path).c_str(), &file) == 0 ? nanoseconds(file.st_mtim) : -1;
  };
  std::set<int> tripped{-1};
  // An event on a file carries no name.
  for (inotify_event event{}; events_ && ::read(events_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) tripped.insert(event.wd);
  }
  std::vector<std::string> opened;
  for (const auto& [path, wire] : wires_) {
    if (tripped.contains(wire.watch) && modified_ns(path) == wire.modified_ns) opened.push_back(path);
  }

  wires_.clear();
  events_ = paths.empty() ? Descriptor() : Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  for (const auto& path : paths) {
    constexpr auto kFirstOpening = IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW;
    wires_[path] = {::inotify_add_watch(events_.get(), workspace.absolute(path).c_str(), kFirstOpening),
                    modified_ns(path)};
  }
  return opened;
}

}  // namespace sandbox::guest

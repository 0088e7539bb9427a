#include "guest/tripwires.hpp"

#include <algorithm>
#include <set>

#include <sys/inotify.h>
#include <sys/stat.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

std::int64_t time_of_content(const Workspace& workspace, const std::string& path) {
  struct stat file{};
  return ::lstat(workspace.absolute(path).c_str(), &file) == 0 ? nanoseconds(file.st_mtim) : -1;
}

}  // namespace

void Tripwires::set(const Workspace& workspace, const std::string& job_id,
                    const std::vector<std::string>& paths) {
  // Nobody takes those of a job that was cut short.
  constexpr std::size_t kMostJobs = 8;
  if (jobs_.size() == kMostJobs) jobs_.pop_front();
  jobs_.push_back({job_id, Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC))});
  auto& job = jobs_.back();
  for (const auto& path : paths) {
    constexpr auto kFirstOpening = IN_OPEN | IN_ONESHOT | IN_DONT_FOLLOW;
    job.wires[path] = {::inotify_add_watch(job.events.get(), workspace.absolute(path).c_str(), kFirstOpening),
                       time_of_content(workspace, path)};
  }
}

std::vector<std::string> Tripwires::take(const Workspace& workspace, const std::string& job_id) {
  const auto job = std::ranges::find(jobs_, job_id, &OfJob::job_id);
  if (job == jobs_.end()) throw Refusal("no files are watched for this job");
  std::set<int> tripped{-1};
  // An event on a file carries no name.
  for (inotify_event event{}; ::read(job->events.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) tripped.insert(event.wd);
  }
  std::vector<std::string> opened;
  for (const auto& [path, wire] : job->wires) {
    if (tripped.contains(wire.watch) && time_of_content(workspace, path) == wire.modified_ns)
      opened.push_back(path);
  }
  jobs_.erase(job);
  return opened;
}

}  // namespace sandbox::guest

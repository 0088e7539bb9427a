#include "guest/tripwires.hpp"

#include <algorithm>

#include <sys/stat.h>

#include "guest/file_events.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// All zeros for a file that is gone.
struct stat status_of_wired(const Workspace& workspace, const std::string& path) {
  struct stat file{};
  ::lstat(workspace.absolute(path).c_str(), &file);
  return file;
}

/// Whether each file was read after it was last written, by its folder's watch and its name. It leaves out
/// what the events cannot tell.
std::map<std::pair<int, std::string>, bool> read_since_written(const Descriptor& folder_events) {
  std::map<std::pair<int, std::string>, bool> was_read;
  take_queued(folder_events, [&](const inotify_event& event, const char* name) {
    const std::pair<int, std::string> file(event.wd, name);
    if ((event.mask & IN_Q_OVERFLOW) != 0) was_read.clear();
    if ((event.mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0) was_read[file] = false;
    if ((event.mask & IN_CLOSE_NOWRITE) != 0 && was_read.contains(file)) was_read[file] = true;
  });
  return was_read;
}

}  // namespace

void Tripwires::set(const Workspace& workspace, const std::string& job_id,
                    const std::vector<std::string>& paths) {
  // Nobody takes those of a job that was cut short.
  constexpr std::size_t kMostJobs = 16;
  if (jobs_.size() == kMostJobs) jobs_.pop_front();
  jobs_.push_back({job_id, new_event_queue(), new_event_queue()});
  auto& job = jobs_.back();
  for (const auto& path : paths) {
    constexpr auto kFirstUse = IN_ACCESS | IN_CLOSE_NOWRITE | IN_MODIFY | IN_ONESHOT | IN_DONT_FOLLOW;
    constexpr auto kEachUse = IN_CLOSE | IN_MOVED_TO | IN_EXCL_UNLINK;
    const auto folder = workspace.absolute(split_path(path).first);
    job.wires[path] = {::inotify_add_watch(job.events.get(), workspace.absolute(path).c_str(), kFirstUse),
                       ::inotify_add_watch(job.folder_events.get(), folder.c_str(), kEachUse),
                       nanoseconds(status_of_wired(workspace, path).st_mtim)};
  }
}

std::vector<std::string> Tripwires::take(const Workspace& workspace, const std::string& job_id) {
  const auto job = std::ranges::find(jobs_, job_id, &OfJob::job_id);
  if (job == jobs_.end()) throw Refusal("no files are watched for this job");
  std::map<int, std::uint32_t> first_use{{-1, IN_ACCESS}};
  take_queued(job->events, [&](const inotify_event& event, const char* /*name*/) {
    if ((event.mask & (IN_ACCESS | IN_CLOSE_NOWRITE)) != 0) first_use.emplace(event.wd, event.mask);
  });
  const auto was_read = read_since_written(job->folder_events);
  std::vector<std::string> read;
  for (const auto& [path, wire] : job->wires) {
    if (!first_use.contains(wire.watch)) continue;
    const auto file = status_of_wired(workspace, path);
    const auto seen = was_read.find({wire.folder_watch, split_path(path).second});
    const bool was_read_anew =
        seen != was_read.end() ? seen->second : nanoseconds(file.st_atim) > nanoseconds(file.st_ctim);
    // Cargo opens an old program, and reads nothing, before it replaces it.
    const bool was_used_first = (first_use[wire.watch] & IN_ACCESS) != 0 && !was_read_anew;
    if (nanoseconds(file.st_mtim) == wire.modified_ns || was_used_first) read.push_back(path);
  }
  jobs_.erase(job);
  return read;
}

}  // namespace sandbox::guest

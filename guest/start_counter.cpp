#include "guest/start_counter.hpp"

#include <algorithm>

#include <dirent.h>
#include <sys/stat.h>

#include "guest/file_events.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

bool may_hold_test_programs(std::string_view folder) {
  return folder != "." && folder != ".." && folder != ".git" && folder != "node_modules" &&
         folder != "site-packages" && folder != "CMakeFiles" && !folder.starts_with(".sandbox-mcp");
}

bool is_program(const std::string& path) {
  struct stat file{};
  return ::lstat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) && (file.st_mode & S_IXUSR) != 0;
}

std::vector<std::string> folders_to_follow(const std::string& folder) {
  std::vector<std::string> found;
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
  while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) {
    if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) && may_hold_test_programs(entry->d_name))
      found.push_back(folder + "/" + entry->d_name);
  }
  return found;
}

}  // namespace

void StartCounter::OfJob::add_tree(const std::string& top) {
  constexpr auto kUses = IN_OPEN | IN_CLOSE | IN_MOVED_TO | IN_CREATE | IN_ONLYDIR | IN_DONT_FOLLOW;
  for (std::vector<std::string> due{top}; !due.empty();) {
    const auto folder = std::move(due.back());
    due.pop_back();
    const int watch = ::inotify_add_watch(events.get(), folder.c_str(), kUses);
    if (watch < 0 && (errno == ENOTDIR || errno == ENOENT)) continue;
    watch < 0 ? unwatched.push_back(folder) : void(folders[watch] = folder);
    std::ranges::move(folders_to_follow(folder), std::back_inserter(due));
  }
}

void StartCounter::OfJob::look_at(const File& file) {
  const auto path = folders[file.first] + "/" + file.second;
  if (::access(path.c_str(), F_OK) == 0) uses[file].was_program = is_program(path);
}

void StartCounter::OfJob::take_events() {
  take_queued(events, [this](const inotify_event& event, const char* name) {
    const auto is = [&](std::uint32_t kinds) { return (event.mask & kinds) != 0; };
    has_lost_events |= is(IN_Q_OVERFLOW);
    if (!folders.contains(event.wd)) {
      for (const auto& file : std::exchange(opening, {})) {
        ++uses[file].starts;
        look_at(file);
      }
      return;
    }
    if (*name == 0) return;
    if (is(IN_ISDIR)) {
      if (is(IN_CREATE | IN_MOVED_TO) && may_hold_test_programs(name))
        add_tree(folders[event.wd] + "/" + name);
      return;
    }
    const File file(event.wd, name);
    auto& known = uses[file];
    if (is(IN_CLOSE_NOWRITE)) known.ended_starts = known.starts;
    if (is(IN_CLOSE_WRITE | IN_MOVED_TO)) known.starts = known.ended_starts;
    if (!is(IN_OPEN | IN_CLOSE_NOWRITE) && known.starts == 0) uses.erase(file);
    is(IN_OPEN) ? void(opening.insert(file)) : void(opening.erase(file));
  });
}

void StartCounter::begin(const std::string& job_id, const std::vector<std::string>& tops) {
  // Nobody takes those of a job that was cut short.
  constexpr std::size_t kMostJobs = 16;
  if (jobs_.size() == kMostJobs) jobs_.pop_front();
  jobs_.push_back({job_id, new_event_queue()});
  for (const auto& top : tops) jobs_.back().add_tree(top);
  for (const std::string folder : {"/lib/", "/lib64/"}) {
    for (const auto& name : names_in(folder)) {
      if (name.starts_with("ld-"))
        ::inotify_add_watch(jobs_.back().events.get(), (folder + name).c_str(), IN_OPEN);
    }
  }
}

std::vector<std::string> StartCounter::take(const std::string& job_id) {
  // More would not change what is made of them.
  constexpr std::size_t kMostStarts = 200;
  const auto job = std::ranges::find(jobs_, job_id, &OfJob::job_id);
  if (job == jobs_.end()) throw Refusal("no starts are counted for this job");
  job->take_events();
  std::map<std::string, std::size_t> counts;
  if (job->has_lost_events) {
    for (const auto& [watch, folder] : job->folders) job->unwatched.push_back(folder);
  }
  for (const auto& folder : job->unwatched) {
    for (const auto& name : names_in(folder)) counts[(folder + "/").append(name)] = 0;
  }
  std::set<std::string> gone;
  for (const auto& [file, uses] : job->uses) {
    const auto path = job->folders[file.first] + "/" + file.second;
    counts[path] = uses.starts;
    // A compiler's temporary files have extensions, and may be gone before they are seen.
    const bool was_program = uses.was_program.value_or(file.second.find('.') == std::string::npos);
    if (uses.starts > 0 && was_program && ::access(path.c_str(), F_OK) != 0) gone.insert(path);
  }
  jobs_.erase(job);
  std::vector<std::string> starts;
  for (const auto& [path, count] : counts) {
    if (gone.contains(path) || is_program(path))
      starts.insert(starts.end(), 1 + std::min(count, kMostStarts), path);
  }
  return starts;
}

void StartCounter::watch(std::vector<pollfd>& descriptors) const {
  for (const auto& job : jobs_) descriptors.push_back({.fd = job.events.get(), .events = POLLIN});
}

void StartCounter::tend() {
  for (auto& job : jobs_) job.take_events();
}

}  // namespace sandbox::guest

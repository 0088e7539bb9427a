#include "guest/start_counter.hpp"

#include <algorithm>
#include <array>
#include <set>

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

/// Nothing if it is gone.
std::optional<bool> is_program(const std::string& path) {
  struct stat file{};
  if (::lstat(path.c_str(), &file) != 0) return std::nullopt;
  return S_ISREG(file.st_mode) && (file.st_mode & S_IXUSR) != 0;
}

bool is_compilers_temporary(std::string_view name) {
  constexpr std::array kEndings{".o", ".s", ".i", ".ii", ".d", ".res", ".tmp", ".rsp", ".args"};
  return std::ranges::any_of(kEndings, [name](const char* ending) { return name.ends_with(ending); });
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

void StartCounter::OfJob::note(const File& file, std::uint32_t event_mask) {
  auto& known = uses[file];
  if ((event_mask & IN_OPEN) != 0) {
    ++opening[file];
    if (!known.was_program) known.was_program = is_program(path_of(file));
    return;
  }
  if ((event_mask & IN_CLOSE_NOWRITE) != 0) {
    ++known.reads;
    if (known.running > 0) {
      --known.running;
    } else if (const auto open = opening.find(file); open == opening.end()) {
      // The kernel has merged two opens that came together.
      known.starts += known.starts > 0 ? 1 : 0;
    } else if (--open->second == 0) {
      opening.erase(open);
    }
    return;
  }
  opening.erase(file);
  // A linker makes its output executable last.
  if (!known.was_program.value_or(false)) known.was_program.reset();
  if ((event_mask & (IN_CLOSE_WRITE | IN_MOVED_TO)) != 0)
    known.replaced = known.starts -= std::exchange(known.running, 0);
  if (known.reads == 0 && known.starts == 0) uses.erase(file);
}

void StartCounter::OfJob::take_events() {
  take_queued(events, [this](const inotify_event& event, const char* name) {
    const auto is = [&](std::uint32_t kinds) { return (event.mask & kinds) != 0; };
    has_lost_events |= is(IN_Q_OVERFLOW);
    if (!folders.contains(event.wd)) {
      if (!is(IN_OPEN)) return;
      for (const auto& [file, count] : std::exchange(opening, {})) {
        auto& known = uses[file];
        known.starts += count;
        known.running += count;
        if (const auto seen = is_program(path_of(file))) known.was_program = seen;
      }
      return;
    }
    if (*name == 0) return;
    if (is(IN_ISDIR)) {
      if (is(IN_CREATE | IN_MOVED_TO) && may_hold_test_programs(name))
        add_tree(folders[event.wd] + "/" + name);
      return;
    }
    note({event.wd, name}, event.mask);
  });
}

void StartCounter::begin(const std::string& job_id, const std::vector<std::string>& tops) {
  // Nobody takes those of a job that was cut short.
  constexpr std::size_t kMostJobs = 16;
  if (jobs_.size() == kMostJobs) jobs_.pop_front();
  jobs_.push_back({job_id, new_event_queue()});
  for (const auto& top : tops) jobs_.back().add_tree(top);
  // The loader's close comes between those of two runs of one program, which the kernel would merge.
  constexpr auto kLoaderUses = IN_OPEN | IN_CLOSE_NOWRITE;
  for (const std::string folder : {"/lib/", "/lib64/"}) {
    for (const auto& name : names_in(folder)) {
      if (name.starts_with("ld-"))
        ::inotify_add_watch(jobs_.back().events.get(), (folder + name).c_str(), kLoaderUses);
    }
  }
}

std::vector<wire::ProgramUse> StartCounter::take(const std::string& job_id) {
  const auto job = std::ranges::find(jobs_, job_id, &OfJob::job_id);
  if (job == jobs_.end()) throw Refusal("no starts are counted for this job");
  job->take_events();
  if (job->has_lost_events) {
    for (const auto& [watch, folder] : job->folders) job->unwatched.push_back(folder);
  }
  std::vector<wire::ProgramUse> programs;
  std::set<std::string> seen;
  // A folder that was made anew has another watch, so one path may come several times.
  for (const auto& [file, uses] : job->uses) {
    const auto path = job->path_of(file);
    const bool was_program = uses.was_program.value_or(uses.starts > 0 && !is_compilers_temporary(path));
    seen.insert(path);
    if (uses.replaced > 0 && was_program)
      programs.push_back({"/replaced" + path, uses.replaced, uses.replaced});
    const bool was_used_since =
        uses.replaced == 0 || uses.starts > uses.replaced || uses.reads > uses.replaced;
    if (was_used_since && is_program(path).value_or(was_program))
      programs.push_back(
          {path, uses.starts - uses.replaced, std::max(uses.reads, uses.replaced + 1) - uses.replaced});
  }
  for (const auto& folder : job->unwatched) {
    for (const auto& name : names_in(folder)) {
      auto path = (folder + "/").append(name);
      if (!seen.contains(path) && is_program(path).value_or(false))
        programs.push_back({std::move(path), 0, 1});
    }
  }
  jobs_.erase(job);
  return programs;
}

void StartCounter::watch(std::vector<pollfd>& descriptors) const {
  for (const auto& job : jobs_) descriptors.push_back({.fd = job.events.get(), .events = POLLIN});
}

void StartCounter::tend() {
  for (auto& job : jobs_) job.take_events();
}

}  // namespace sandbox::guest

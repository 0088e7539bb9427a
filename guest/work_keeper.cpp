#include "guest/work_keeper.hpp"

#include <algorithm>
#include <csignal>
#include <functional>
#include <ranges>
#include <set>

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "guest/file_clock.hpp"
#include "guest/file_streams.hpp"
#include "guest/kept_work.hpp"
#include "guest/process_facts.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// The workspace's path, the last `wire::KeepWork`, and the inodes of the files that were mapped for writing
/// then. A guest that is started again needs them too.
constexpr const char* kKeptTerms = "terms";
/// More changed files than this in caches are an install, which is no work and would take long to copy.
constexpr std::size_t kMostCachedFiles = 1000;
/// Marks the copy of a mapped file, which can change and keep its stamp. No later run reuses such a copy.
constexpr mode_t kProvisionalMode = 0400;

struct ChangedFile {
  bool is_cached = false;
  /// Itself, and not only by a folder above it.
  bool is_new = false;
  std::int64_t size = 0;
  std::string path;
  std::string copy_name;
};

struct UnlistedFolder {
  std::string path;
  bool is_cached = false;
  std::int64_t changed_ns = 0;
  /// When it, or a folder above it, may have been renamed to where it is. That leaves its files' times alone.
  std::int64_t moved_ns = 0;
};

bool has_kept_folder() {
  // A copy of a sandbox has the bare mount point. Where the folder is served, it is read-only.
  return ::access(wire::kKeptFolder, W_OK) == 0 &&
         read_small_file("/proc/self/mountinfo").find(std::string(" ") + wire::kKeptFolder + " ") !=
             std::string::npos;
}

/// Makes a kept file appear whole, or not at all if `fill` returns false.
bool publish_kept(const std::string& name, const std::function<bool(int file)>& fill) {
  const auto draft = kept_path("draft");
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  return file && fill(file.get()) && ::rename(draft.c_str(), kept_path(name).c_str()) == 0;
}

void remove_copies_except(const std::set<std::string>& wanted) {
  const auto folder = kept_path(kKeptFiles) + "/";
  for (const auto& name : names_in(folder)) {
    const auto path = folder + name;
    struct stat copy{};
    if (!wanted.contains(name) ||
        (::stat(path.c_str(), &copy) == 0 && (copy.st_mode & 0777U) == kProvisionalMode))
      ::unlink(path.c_str());
  }
}

/// A pack with a `.keep` beside it came from the host.
bool is_needed_for_commits(const std::string& path, const std::vector<wire::Listed>& neighbours) {
  if (!path.starts_with(".git/objects/pack/")) return path != ".git/index";
  const auto name = std::string(split_path(path).second);
  return name.ends_with(".pack") &&
         std::ranges::count(neighbours, name.substr(0, name.rfind('.')) + ".keep", &wire::Listed::name) == 0;
}

class Copier {
 public:
  Copier(const std::string& top, wire::KeepWork terms, const std::vector<std::uint64_t>& mapped_at_save)
      : workspace_(top, Account()),
        terms_(terms),
        mapped_at_save_{.inodes = {mapped_at_save.begin(), mapped_at_save.end()}} {}

  void run(bool is_final) {
    await_file_clock();
    wire::KeptWork about{.since_ns = terms_.since_ns, .is_final = is_final};
    about.top_changed_ns = list_folder({});
    while (!unlisted_.empty()) {
      const auto folder = std::move(unlisted_.back());
      unlisted_.pop_back();
      list_folder(folder);
    }
    // The listing goes first. If the engine's patience ends, a server can then tell which files it lacks.
    publish_kept(kKeptListing, [&](int file) { return write_all(file, wire::encode(about, folders_)); });
    choose_files();
    const auto mapped = files_mapped_for_writing();
    for (const auto& file : changed_) copy(file, mapped);
  }

 private:
  std::int64_t list_folder(const UnlistedFolder& place) {
    auto& folder = folders_.emplace_back(KeptFolder{.path = place.path});
    try {
      // A copy is named by its file's stamp, so a mapped file needs one too.
      const auto listing = start_list(workspace_, {.folders = {place.path}}, {.heeds_mappings = false});
      auto output = listing->produce().value();
      for (; output.type == wire::FrameType::data; output = listing->produce().value()) {
        folder.entries += output.payload;
      }
      const auto end = wire::decode<std::int64_t>(output.payload);
      note_entries(folder, place, place.path.empty() ? end : place.changed_ns);
      return end;
    } catch (const Refusal&) {
      folder.is_readable = false;
      return 0;
    }
  }

  void note_entries(KeptFolder& folder, const UnlistedFolder& place, std::int64_t changed_ns) {
    const auto is_cache_mark = [](const wire::Listed& entry) {
      return entry.name == "CACHEDIR.TAG" || entry.name == "pyvenv.cfg";
    };
    std::vector<wire::Listed> entries;
    for (wire::Reader reader(folder.entries); !reader.done();) entries.push_back(reader.read<wire::Listed>());
    const bool is_cached =
        place.is_cached || (!folder.path.empty() && std::ranges::any_of(entries, is_cache_mark));
    folder.entries.clear();
    for (auto& entry : entries) {
      auto path = folder.path_of(entry);
      // Such a file may have been written since, and still have its times.
      if (was_mapped_at_save(path)) entry.changed_ns = std::max(entry.changed_ns, terms_.since_ns);
      const bool is_new = entry.changed_ns >= terms_.since_ns;
      if (S_ISDIR(entry.mode)) {
        // A rename dates both the folder and its new parent.
        const bool may_be_moved = is_new && changed_ns >= terms_.since_ns;
        const bool is_other_repository = entry.name == ".git" && !folder.path.empty();
        unlisted_.push_back({std::move(path),
                             is_cached || entry.name == "node_modules" || is_other_repository,
                             entry.changed_ns, may_be_moved ? entry.changed_ns : place.moved_ns});
      } else {
        entry.changed_ns = std::max(entry.changed_ns, place.moved_ns);
        const bool is_gits = path.starts_with(".git/");
        // No save tells which of these a server has, and it needs them all to find the commits.
        if (is_gits) entry.changed_ns = is_needed_for_commits(path, entries) ? terms_.since_ns : 0;
        if (is_worth_keeping(entry, terms_.since_ns) && entry.stamp != 0) {
          changed_.push_back({is_cached && !is_cache_mark(entry), is_new && !is_gits, entry.size,
                              std::move(path), kept_name(entry)});
        }
      }
      wire::append(folder.entries, entry);
    }
  }

  bool was_mapped_at_save(const std::string& path) const {
    struct stat file{};
    return !mapped_at_save_.inodes.empty() && ::lstat(workspace_.absolute(path).c_str(), &file) == 0 &&
           mapped_at_save_.may_have(file);
  }

  /// Smallest first, so that if room or time runs out, it is a generated giant that is left, and not an edit.
  void choose_files() {
    if (std::ranges::count_if(changed_, &ChangedFile::is_cached) > std::ptrdiff_t{kMostCachedFiles}) {
      std::erase_if(changed_, std::mem_fn(&ChangedFile::is_cached));
    }
    std::ranges::sort(changed_, {}, [](const ChangedFile& file) {
      return std::tuple(file.is_cached, !file.is_new, file.size);
    });
    auto room = terms_.most_bytes;
    std::vector<ChangedFile> chosen;
    std::set<std::string> names;
    for (auto& file : changed_) {
      if (file.size > room) continue;
      room -= file.size;
      names.insert(file.copy_name);
      chosen.push_back(std::move(file));
    }
    changed_ = std::move(chosen);
    remove_copies_except(names);
  }

  /// The server names one that cannot be copied as missing.
  void copy(const ChangedFile& file, const MappedFiles& mapped) const {
    const auto name = std::string(kKeptFiles) + "/" + file.copy_name;
    if (::access(kept_path(name).c_str(), F_OK) == 0) return;
    const auto source = open_unnoticed(file.path);
    struct stat status{};
    if (!source || ::fstat(source.get(), &status) != 0) return;
    publish_kept(name, [&](int target) {
      if (mapped.may_have(status) && ::fchmod(target, kProvisionalMode) != 0) return false;
      auto left = file.size;
      while (left > 0) {
        const auto sent = ::sendfile(target, source.get(), nullptr, static_cast<std::size_t>(left));
        if (sent <= 0) return false;
        left -= sent;
      }
      return true;
    });
  }

  /// An access time would say that a command has read the edit.
  Descriptor open_unnoticed(const std::string& path) const {
    constexpr int kFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;
    const auto [parent, name] = split_path(path);
    const auto folder = workspace_.open_folder(parent);
    Descriptor file(::openat(folder.get(), name.c_str(), kFlags | O_NOATIME));
    return file ? std::move(file) : Descriptor(::openat(folder.get(), name.c_str(), kFlags));
  }

  Workspace workspace_;
  wire::KeepWork terms_;
  MappedFiles mapped_at_save_;
  std::vector<KeptFolder> folders_;
  std::vector<UnlistedFolder> unlisted_;
  std::vector<ChangedFile> changed_;
};

bool is_keeping() { return has_kept_folder() && ::access(kept_path(kKeptTerms).c_str(), F_OK) == 0; }

void copy_work(bool is_final) try {
  const auto stored = read_small_file(kept_path(kKeptTerms));
  wire::Reader terms(stored);
  const auto top = terms.read<std::string>();
  const auto request = terms.read<wire::KeepWork>();
  Copier(top, request, terms.read_or(std::vector<std::uint64_t>())).run(is_final);
} catch (const std::exception&) {
  // With no listing, the server says that work is missing.
  return;
}

}  // namespace

void WorkKeeper::note_channels(bool has_any) {
  if (std::exchange(had_channels_, has_any) == has_any || !is_keeping()) return;
  if (has_any) {
    end_copier();
    ::unlink(kept_path(kKeptListing).c_str());
    return;
  }
  const bool is_final = !has_children();
  if (state_.setup) state_.setup->edits.stop_watching();
  const pid_t child = ::fork();
  if (child == 0) {
    // Or a command's pipe, or a port of the guest's, would stay open for as long as this takes.
    close_all_after(STDERR_FILENO);
    copy_work(is_final);
    ::_exit(0);
  }
  copier_ = child;
  if (child < 0) reaped(child);
}

void WorkKeeper::reaped(pid_t pid) {
  if (pid != copier_) return;
  copier_ = 0;
  if (state_.setup) state_.setup->edits.watch_again();
}

void WorkKeeper::end_copier() {
  if (copier_ == 0) return;
  ::kill(copier_, SIGKILL);
  ::waitpid(copier_, nullptr, 0);
  reaped(copier_);
}

void WorkKeeper::copy_before_stopping() {
  if (!is_keeping()) return;
  end_copier();
  for (const auto deadline = Clock::now() + std::chrono::seconds(2);
       has_children() && Clock::now() < deadline;) {
    ::kill(-1, SIGKILL);
    if (::waitpid(-1, nullptr, WNOHANG) == 0) ::poll(nullptr, 0, 1);
  }
  copy_work(!has_children());
}

std::unique_ptr<Stream> tell_file_clock(GuestState& state) {
  if (!has_kept_folder()) throw Refusal("it has nowhere to keep work");
  const auto now_ns = earliest_new_date_ns();
  const auto mapped = state.is_alone() ? MappedFiles() : files_mapped_for_writing();
  for (const auto inode : mapped.inodes) state.last_seen_mapped_ns[inode] = now_ns;
  // No save can vouch for a file that a hidden mapping may have.
  return answer_with(wire::encode(std::min(now_ns, mapped.hidden_since_ns)));
}

std::unique_ptr<Stream> keep_work(GuestState& state, const wire::KeepWork& request) {
  if (!has_kept_folder()) throw Refusal("it has nowhere to keep work");
  ::chmod(wire::kKeptFolder, 0700);
  ::mkdir(kept_path(kKeptFiles).c_str(), 0700);
  remove_copies_except({});
  std::erase_if(state.last_seen_mapped_ns, [&](const auto& file) { return file.second < request.since_ns; });
  std::vector<std::uint64_t> mapped;
  std::ranges::copy(std::views::keys(state.last_seen_mapped_ns), std::back_inserter(mapped));
  const auto terms = wire::encode(state.setup->workspace.absolute(""), request, mapped);
  if (!publish_kept(kKeptTerms, [&](int file) { return write_all(file, terms); })) {
    refuse_with_errno("cannot note what is saved");
  }
  return answer_with("");
}

}  // namespace sandbox::guest

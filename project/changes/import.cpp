#include "project/changes/import.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/changes/changes.hpp"
#include "project/files/path_lists.hpp"
#include "project/files/stamps.hpp"
#include "project/files/too_many_files.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

FileVersion version_of(const FileInfo& file, Stored stored, bool unlike_host = false) {
  return {.kind = file.kind,
          .permissions = file.permissions,
          .size = stored.size,
          .digest = std::move(stored.digest),
          .unlike_host = unlike_host};
}

/// For files that join no baseline.
class Unkept : public Intake {
  Stored put(const ByteSource& source, std::int64_t /*stamp*/) override {
    source([](std::string_view /*bytes*/) {});
    return {};
  }
  std::optional<Stored> recall(std::int64_t /*stamp*/) override { return std::nullopt; }
  void finish() override {}
};

/// Nothing if the file has gone, cannot be read, or has become something else since it was selected. With no
/// `tree`, it is only stored.
std::optional<FileVersion> copy_file(const std::string& root, const FileInfo& file, Selection& selection,
                                     TreeSink* tree, Intake& intake) {
  const auto copy_bytes = [&](std::string_view bytes, bool unlike_host) {
    if (tree != nullptr) {
      tree->add(file);
      tree->write(bytes);
    }
    return version_of(file, intake.put(source_of(bytes), 0), unlike_host);
  };
  if (may_hold_logins(file.path)) {
    // Read once, so that the bytes that were checked are the bytes that go in.
    const auto text = read_host_file(join_path(root, file.path));
    if (!text) return std::nullopt;
    const auto cleaned = without_logins(file.path, *text);
    if (cleaned != *text) {
      selection.warnings.push_back(fmt::format("Credential lines were dropped from {}.", file.path));
    }
    return copy_bytes(cleaned, cleaned != *text);
  }
  if (selection.vetted.contains(file.path)) return copy_bytes(selection.vetted.at(file.path), false);
  auto known = intake.recall(file.stamp);
  if (known && tree == nullptr) return version_of(file, std::move(*known));
  const auto path = join_path(root, file.path);
  const auto source = open_host_file(path);
  if (!source) return std::nullopt;
  if (const auto bytes = known ? read_if_unchanged(source, file) : std::nullopt) {
    tree->add(file);
    tree->write(*bytes);
    return version_of(file, std::move(*known));
  }
  if (tree != nullptr) tree->add(file);
  const auto pour = [&](const ByteSink& sink) {
    const bool complete = read_all(source.get(), [&](std::string_view bytes) {
      sink(bytes);
      if (tree != nullptr) tree->write(bytes);
    });
    if (complete) return true;
    throw Error(ErrorCode::invalid_project_path,
                fmt::format("Reading '{}' failed: {}. Mend or ignore that file, and try again.", path,
                            std::generic_category().message(errno)),
                {{"path", path}});
  };
  // The path may lead to another file than when it was selected.
  return version_of(file, intake.put(pour, stamp_of_host_file(source)));
}

Import copy_all(const std::string& root, Selection& selection, TreeSink* tree, Intake& intake) {
  Import import{.baseline = {.rules = selection.rules}};
  import.baseline.entries.reserve(selection.files.size());
  Unkept unkept;
  for (const auto& file : selection.files) {
    const bool is_watched = !selection.unwatched.contains(file.path);
    if (!is_watched && tree == nullptr) continue;
    auto& keeper = is_watched ? intake : unkept;
    std::optional<FileVersion> version;
    if (file.kind == FileKind::file) {
      version = copy_file(root, file, selection, tree, keeper);
      import.files_copied += version ? 1 : 0;
    } else {
      if (tree != nullptr) tree->add(file);
      version = version_of(
          file, file.kind == FileKind::link ? keeper.put(source_of(file.link_target), 0) : Stored{});
    }
    if (!version) {
      selection.skip(file.path, Exclusion::unreadable);
    } else if (is_watched) {
      if (selection.git_filters.contains(file.path))
        version->git_filter = selection.git_filters.at(file.path);
      import.baseline.entries.push_back(
          {file.path, std::move(*version), selection.ignored_folders.contains(file.path)});
    }
  }
  intake.finish();
  for (auto& path : selection.left_behind) {
    import.baseline.entries.push_back({std::move(path), {.kind = FileKind::other}});
  }
  sort_by_path(import.baseline.entries);
  import.skipped = std::move(selection.skipped);
  import.warnings = std::move(selection.warnings);
  return import;
}

/// Passes a tree on, and tells twice a second how far it has got.
class MeteredTree : public TreeSink {
 public:
  MeteredTree(TreeSink& tree, const std::vector<FileInfo>& files, const ProgressSink& progress)
      : tree_(tree), progress_(progress) {
    for (const auto& file : files) {
      if (file.kind == FileKind::file) total_ = {total_.files + 1, total_.bytes + file.size};
    }
  }

  void add(const FileInfo& info) override {
    tree_.add(info);
    done_.files += info.kind == FileKind::file ? 1 : 0;
    report();
  }
  void write(std::string_view bytes) override {
    tree_.write(bytes);
    done_.bytes += std::ssize(bytes);
    report();
  }
  void remove(const std::string& path) override { tree_.remove(path); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kInterval{500};

  struct Amount {
    /// Making a file takes about as long as writing 32 KB to it.
    double work() const { return static_cast<double>(bytes + files * 32 * kKiB); }
    std::int64_t files = 0;
    std::int64_t bytes = 0;
  };

  void report() {
    if (!progress_ || total_.files == 0 || Clock::now() < next_) return;
    next_ = Clock::now() + kInterval;
    progress_({fmt::format("Copying the project: {} of {}, {} of {}", format_byte_size(done_.bytes),
                           format_byte_size(total_.bytes), done_.files, counted(total_.files, "file")),
               std::min(1.0, done_.work() / total_.work())});
  }

  TreeSink& tree_;
  const ProgressSink& progress_;
  Amount total_;
  Amount done_;
  Clock::time_point next_ = Clock::now() + kInterval;
};

Import copy_metered(const std::string& root, Selection& selection, TreeSink& sink, Intake& intake,
                    const ProgressSink& progress) {
  MeteredTree tree(sink, selection.files, progress);
  return copy_all(root, selection, &tree, intake);
}

Import send_all(const std::string& root, Selection& selection, Guest& guest, Intake& intake,
                const ProgressSink& progress) {
  Import import;
  guest.unpack(Guest::IfWritten::replace,
               [&](TreeSink& sink) { import = copy_metered(root, selection, sink, intake, progress); });
  return import;
}

/// Notes how the files look in the sandbox. Returns whether it has others too.
bool take_stamps(Baseline& baseline, const std::unordered_set<std::string>& unwatched, Guest& guest,
                 const Settings& settings) {
  bool found_others = false;
  list_against(baseline, guest, settings, [&](const FileInfo& file, std::optional<std::size_t> index) {
    if (index) baseline.entries[*index].version.stamp = file.stamp;
    found_others |= !index && !unwatched.contains(file.path) && file.path != ".git";
  });
  return found_others;
}

/// What the image had in the workspace already is not the agent's work, so it joins the baseline.
void complete_baseline(Baseline& baseline, const std::unordered_set<std::string>& unwatched, Guest& guest,
                       Contents& contents, const Settings& settings) {
  if (!take_stamps(baseline, unwatched, guest, settings)) return;

  const auto known = folders_of(baseline);
  std::set<std::string, std::less<>> folders(known.begin(), known.end());
  auto found = detect_changes(baseline, {}, Keep::everything, guest, contents, settings);
  // An apply would otherwise owe these to the host.
  std::vector<std::string> owed;
  owed.reserve(found.side_files.size());
  for (const auto& file : found.side_files) owed.push_back("/" + file.path);
  if (!owed.empty())
    found = detect_changes(baseline, found, {Keep::everything, owed}, guest, contents, settings);
  for (const auto& file : found.side_files) {
    if (std::ranges::count(baseline.entries, file.path, &BaselineEntry::path) > 0) continue;
    found.changes.push_back({.path = file.path, .after = file.version});
  }
  for (const auto& change : found.changes) {
    if (change.before || !change.is_stored()) continue;
    baseline.entries.push_back({.path = change.path, .version = *change.after, .from_image = true});
    baseline.entries.back().version.unlike_host = true;
    for (auto folder = parent_of(change.path); folders.emplace(folder).second; folder = parent_of(folder)) {
      baseline.entries.push_back({std::string(folder), {.kind = FileKind::folder, .permissions = 0755}});
    }
  }
  sort_by_path(baseline.entries);
}

}  // namespace

Import import_project(const std::string& root, Selection selection, Guest& guest, Contents& contents,
                      const Settings& settings, const ProgressSink& progress) {
  auto begun = send_all(root, selection, guest, *contents.begin_intake(root), progress);
  return finish_import(std::move(begun), selection, guest, contents, settings);
}

Import begin_import(const std::string& root, Selection selection, TreeSink& workspace, Contents& contents,
                    const ProgressSink& progress) {
  return copy_metered(root, selection, workspace, *contents.begin_intake(root), progress);
}

Import finish_import(Import begun, const Selection& selection, Guest& guest, Contents& contents,
                     const Settings& settings) {
  auto expected = selection.unwatched;
  expected.insert(selection.installed.begin(), selection.installed.end());
  complete_baseline(begun.baseline, expected, guest, contents, settings);
  return begun;
}

void remove_folders(std::vector<std::string> folders, Guest& guest, const Settings& settings) {
  std::set<std::string, std::greater<>> paths;
  while (!folders.empty()) {
    guest.list(std::exchange(folders, {}), [&](const FileInfo& file) {
      if (std::ssize(paths) > settings.max_project_files) throw too_many_files(settings);
      paths.insert({file.path, std::string(parent_of(file.path))});
      if (file.kind == FileKind::folder) folders.push_back(file.path);
    });
  }
  if (paths.empty()) return;
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (const auto& path : paths) tree.remove(path);
  });
}

void settle_baseline(Baseline& baseline, Guest& guest, Contents& contents, const Settings& settings) {
  std::erase_if(baseline.entries, [](const BaselineEntry& entry) { return entry.from_image; });
  auto altered = detect_changes(baseline, {}, Keep::diffable, guest, contents, settings).changes;
  std::erase_if(altered, [](const Change& change) { return !change.before; });
  if (!altered.empty()) {
    std::set<std::string> folders;
    std::vector<std::string> in_the_way;
    for (const auto& change : altered) {
      add_with_folders(parent_of(change.path), folders);
      if (!change.after) in_the_way.push_back(change.path);
    }
    remove_folders(std::move(in_the_way), guest, settings);
    const auto now_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count();
    guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
      for (const auto& [path, version, ignored, from_image] : baseline.entries) {
        if (folders.contains(path)) send_version(path, version, now_ns, contents, tree);
      }
      for (const auto& change : altered) send_version(change.path, *change.before, now_ns, contents, tree);
    });
  }
  complete_baseline(baseline, {}, guest, contents, settings);
}

Import copy_for_reading(const std::string& root, Selection selection, Guest& guest,
                        const ProgressSink& progress) {
  Unkept unkept;
  auto import = send_all(root, selection, guest, unkept, progress);
  import.baseline = {};
  return import;
}

Baseline restore_baseline(Baseline baseline, Guest& guest, Contents& contents, const Settings& settings) {
  // One time for all, so that a build takes none of them for newer than another.
  const auto now_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count();
  guest.unpack(Guest::IfWritten::replace, [&](TreeSink& tree) {
    for (auto& entry : baseline.entries) {
      entry.version.stamp = 0;
      if (entry.version.kind != FileKind::other)
        send_version(entry.path, entry.version, now_ns, contents, tree);
    }
  });
  complete_baseline(baseline, {}, guest, contents, settings);
  return baseline;
}

void send_version(const std::string& path, const FileVersion& version, std::int64_t modified_ns,
                  const Contents& contents, TreeSink& tree) {
  tree.add({path, version.kind, version.permissions, version.size,
            version.kind == FileKind::link ? contents.get(version.digest) : "", modified_ns});
  if (version.kind == FileKind::file)
    contents.read(version.digest, [&](std::string_view bytes) { tree.write(bytes); });
}

Import read_project(const std::string& root, Selection selection, Contents& contents) {
  return copy_all(root, selection, nullptr, *contents.begin_intake(root));
}

}  // namespace sandbox::project

#include "project/results/stale_uses.hpp"

#include <algorithm>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/outside_builds.hpp"
#include "project/results/programs.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

bool is_among_sources(const std::string& source) {
  const auto folder = source_folder_of(source);
  return base_name(folder) == "src" || base_name(folder) == "lib" || base_name(folder) == "source";
}

class StaleUses {
 public:
  StaleUses(const Leftovers& leftovers, std::set<std::string> opened, const test_report::Loads& loads,
            std::vector<BuiltFile> built_now, Programs programs)
      : before_(leftovers),
        opened_(std::move(opened)),
        loads_(loads),
        now_(std::move(built_now)),
        programs_(std::move(programs)) {
    for (const auto& built : now_) {
      modified_now_ns_[built.file.path] = built.file.modified_ns;
      if (built.build && loads_.contains(built.file.path)) loaded_builds_.insert(*built.build);
    }
    for (const auto& [path, modified_ns] : loads_) {
      if (path.starts_with('/'))
        copies_[path] = modified_ns;
      else if (is_source(path) && !modified_now_ns_.contains(path) && !parent_of(path).empty())
        loaded_sources_.insert(source_folder_of(path));
    }
  }

  std::set<std::string> find() && {
    for (const auto& edit : before_.edits) judge(edit);
    for (const auto& rewrite : before_.rewrites) judge_rewrite(rewrite);
    for (const auto& edit : before_.edits) judge_copies(edit);
    judge_unreached_edits();
    for (const auto& [object, deleted_ns] : before_.objects) {
      const auto is_linked_since = [since_ns = deleted_ns](const BuiltFile& built) {
        return built.build && built.file.changed_ns >= since_ns;
      };
      if (std::ranges::none_of(now_, is_linked_since)) stale_.insert(object);
    }
    return std::move(stale_);
  }

 private:
  void judge(const CodeEdit& edit) {
    const auto& source = edit.file.path;
    const auto used = old_files_used(edit);
    if (used.empty()) return;
    // One that Node ran as it is, such as a `bin/cli.js`, is in no build unless it lies among the sources.
    const bool is_loaded = loads_.contains(source);
    const auto build = edit.goes_into_build && (!is_loaded || is_among_sources(source)) ? build_of(edit, used)
                                                                                        : std::nullopt;
    const auto rebuilt = rebuilt_folders(edit, build);
    for (const auto* built : used) {
      const auto& path = built->file.path;
      const bool may_be_own_file =
          is_loaded && (parent_of(source).empty() || (built->is_tracked && !built->build));
      const bool is_named = built->named_after.contains(source) && !may_be_own_file;
      const auto holds_it = [&](const std::string& folder) {
        return folder.empty() || is_within(path, folder);
      };
      // A build rewrites only what an edit affects, so an old file is in order beside new ones.
      const bool missed_it =
          build && built->build == build && (was_replaced(*built) || std::ranges::none_of(rebuilt, holds_it));
      const auto may_be_tool = [&] {
        return built->is_loose && (source.ends_with(".go") || programs_.is_script(path));
      };
      const auto holds_source = [&] {
        return runnable_language_of(built->file) == "native" &&
               (programs_.names(path, edit) || is_left_behind(*built, edit));
      };
      if (is_named || (missed_it && !may_be_tool()) || holds_source()) stale_.insert(path);
    }
  }

  /// Most rewrites change nothing, and then a build may leave even that source's own output as it is.
  void judge_rewrite(const CodeEdit& rewrite) {
    const auto used = old_files_used(rewrite);
    const auto build = build_of(rewrite, used);
    if (!build || !rebuilt_folders(rewrite, build).empty()) return;
    for (const auto* built : used) {
      const auto& path = built->file.path;
      if (built->build != build || !built->may_have_seen(rewrite)) continue;
      const bool is_program = runnable_language_of(built->file) == "native";
      const auto& source = rewrite.file.path;
      if (is_header(source) || (is_program ? programs_.names(path, rewrite)
                                           : is_among_sources(source) || stem_of(path) == stem_of(source)))
        stale_.insert(path);
    }
  }

  /// The edit was built, but elsewhere: in another configuration, or not as far as the copy that tests load.
  bool is_left_behind(const BuiltFile& old, const CodeEdit& edit) {
    if (!edit.goes_into_build || language_of(edit.file.path) != "native") return false;
    const auto& path = old.file.path;
    const auto folder = output_folder_of(path);
    const auto is_new_twin = [&](const BuiltFile& it) {
      return base_name(it.file.path) == base_name(path) && output_folder_of(it.file.path) != folder &&
             it.is_built_since(edit);
    };
    const auto is_installed_library = [](const BuiltFile& it) {
      return is_library(it.file.path) && base_name(output_folder_of(it.file.path)) != "target";
    };
    const auto is_installed_since = [&](const BuiltFile& it) {
      return is_installed_library(it) && it.is_built_since(edit);
    };
    const auto is_new_beside = [&](const BuiltFile& it) {
      return !folder.empty() && output_folder_of(it.file.path) == folder && it.is_built_since(edit);
    };
    return (std::ranges::any_of(now_, is_new_twin) && std::ranges::none_of(now_, is_new_beside)) ||
           (edit.file.path.ends_with(".rs") && old.build && is_installed_library(old) &&
            std::ranges::none_of(now_, is_installed_since) && programs_.may_be_rust(path));
  }

  void judge_copies(const CodeEdit& edit) {
    if (!edit.goes_into_build || !edit.is_script() || loads_sources_of(edit) || loads_build_since(edit))
      return;
    for (const auto& [path, modified_ns] : copies_) {
      if (stem_of(path) == stem_of(edit.file.path)) stale_.insert(path);
    }
  }

  /// A grammar or another package can go into any build. That is likely if the run had no other way to it.
  void judge_unreached_edits() {
    const CodeEdit* last = nullptr;
    for (const auto& edit : before_.edits) {
      if (!edit.goes_into_build) continue;
      const bool may_have_run = opened_.contains(edit.file.path) && !is_seen_by_loads(edit);
      if (edit.has_bytecode || may_have_run || loads_.contains(edit.file.path)) return;
      if (last == nullptr || edit.file.changed_ns > last->file.changed_ns) last = &edit;
    }
    if (last == nullptr) return;
    const auto is_new = [&](const BuiltFile& built) { return built.is_built_since(*last); };
    if (is_seen_by_loads(*last) ? loads_build_since(*last) : std::ranges::any_of(now_, is_new)) return;
    for (const auto* built : old_files_used(*last)) {
      if (built->build && !built->is_loose) stale_.insert(built->file.path);
    }
    if (last->is_script() && !loads_sources_of(*last)) {
      for (const auto& [path, modified_ns] : copies_) stale_.insert(path);
    }
  }

  /// Node runs built code in this run, and reports all of it. So a script that was only opened did not run.
  bool is_seen_by_loads(const CodeEdit& edit) const {
    return edit.is_script() && !loads_.contains(test_report::kUnseenLoads) &&
           (!loaded_builds_.empty() || !copies_.empty());
  }

  bool loads_sources_of(const CodeEdit& edit) const {
    return loads_.contains(edit.file.path) || loaded_sources_.contains(source_folder_of(edit.file.path));
  }

  bool loads_build_since(const CodeEdit& edit) const {
    const auto edited_ns = edit.modified_ns != 0 ? edit.modified_ns : edit.file.changed_ns;
    const auto is_installed = [](const auto& copy) {
      return copy.first.find("/node_modules/") != std::string::npos;
    };
    // Beside an installed copy, a new script elsewhere is likelier one that a test has written.
    const bool uses_installed = std::ranges::any_of(copies_, is_installed);
    const auto is_new = [&](const auto& copy) {
      // An image keeps only whole seconds.
      const auto slack_ns = copy.second % 1'000'000'000 == 0 ? 999'999'999 : 0;
      return copy.second + slack_ns >= edited_ns && is_installed(copy) == uses_installed;
    };
    return std::ranges::any_of(copies_, is_new) || std::ranges::any_of(now_, [&](const BuiltFile& built) {
             return built.is_built_since(edit) && loaded_builds_.contains(*built.build);
           });
  }

  /// Where Node is seen to load a build, or the sources instead, a file that was only opened was scanned.
  std::vector<const BuiltFile*> old_files_used(const CodeEdit& edit) const {
    const bool loads_sources = loads_sources_of(edit);
    std::vector<const BuiltFile*> used;
    for (const auto& built : before_.old) {
      const auto& path = built.file.path;
      const auto load = loads_.find(path);
      if ((load == loads_.end() && !opened_.contains(path)) || !built.is_older_than(edit)) continue;
      const bool is_scan = !loads_.contains(test_report::kUnseenLoads) &&
                           (loads_sources || (built.build && loaded_builds_.contains(*built.build))) &&
                           language_of(path) == "script";
      if (was_read_by_its_build(built, edit)) continue;
      if (load != loads_.end() ? load->second <= built.file.modified_ns || !was_replaced(built) : !is_scan)
        used.push_back(&built);
    }
    return used;
  }

  /// The nearest one of its language that was used, or has been built since.
  std::optional<Build> build_of(const CodeEdit& edit, const std::vector<const BuiltFile*>& used) const {
    Build build{edit.file.path, language_of(edit.file.path)};
    while (!build.package.empty()) {
      build.package = std::string(parent_of(build.package));
      const auto is_new_in_it = [&](const BuiltFile& built) {
        return built.build == build && built.is_built_since(edit);
      };
      if (std::ranges::count(used, build, &BuiltFile::build) > 0 || std::ranges::any_of(now_, is_new_in_it))
        return build;
    }
    return std::nullopt;
  }

  /// The folders in which `build` was run after the edit, with "" for all. A report can hold scripts too, so
  /// one that is not loaded, nor named after a source, speaks only for its own folder.
  std::set<std::string> rebuilt_folders(const CodeEdit& edit, const std::optional<Build>& build) {
    std::set<std::string> folders;
    for (const auto& built : now_) {
      const auto& path = built.file.path;
      if (!build || built.build != build || !built.is_built_since(edit)) continue;
      if (built.is_loose && programs_.is_script(path)) continue;
      if (build->language != "script" || loads_.contains(path) || !built.named_after.empty()) return {""};
      if (!loaded_builds_.contains(*build)) folders.emplace(parent_of(path));
    }
    return folders;
  }

  /// Go, Maven and Gradle look into an old output before they replace or remove it, also one that no test
  /// uses.
  bool was_read_by_its_build(const BuiltFile& built, const CodeEdit& edit) const {
    const auto& path = built.file.path;
    if (path.ends_with(".class")) return !modified_now_ns_.contains(path);
    return (path.ends_with(".jar") || edit.file.path.ends_with(".go")) && was_replaced(built);
  }

  bool was_replaced(const BuiltFile& built) const {
    const auto now = modified_now_ns_.find(built.file.path);
    return now == modified_now_ns_.end() || now->second != built.file.modified_ns;
  }

  const Leftovers& before_;
  std::set<std::string> opened_;
  const test_report::Loads& loads_;
  std::vector<BuiltFile> now_;
  Programs programs_;
  std::map<std::string, std::int64_t> modified_now_ns_;
  test_report::Loads copies_;
  std::set<Build> loaded_builds_;
  /// Their folders.
  std::set<std::string> loaded_sources_;
  std::set<std::string> stale_;
};

}  // namespace

StaleCode find_stale_code(const std::string& job_id, const Leftovers& leftovers,
                          const test_report::Loads& loads, const std::string& workspace, bool has_passed,
                          Guest& guest) {
  if (leftovers.edits.empty() && leftovers.rewrites.empty()) return {};
  const auto taken = guest.take_tripwires(job_id);
  if (!has_passed) return {};
  auto opened = taken ? std::set(taken->begin(), taken->end()) : std::set<std::string>();
  bool used_any = !leftovers.objects.empty() ||
                  std::ranges::any_of(loads, [](const auto& load) { return load.first.starts_with('/'); });
  for (const auto& built : leftovers.old) {
    // A guest that cannot tell may have opened any.
    if (!taken) opened.insert(built.file.path);
    used_any = used_any || opened.contains(built.file.path) || loads.contains(built.file.path);
  }
  if (used_any) {
    const auto stale =
        StaleUses(leftovers, opened, loads, list_built(leftovers, guest), {guest, job_id, workspace}).find();
    if (!stale.empty()) return {{stale.begin(), stale.end()}};
  }
  if (!taken) return {};
  auto outside = find_outside_builds(job_id, leftovers, opened, workspace, guest);
  return {.elsewhere = std::move(outside.old), .uncompiled = std::move(outside.uncompiled)};
}

void note_stale_code(TestSummary& summary, StaleCode stale) {
  const auto note = [&](std::vector<std::string>& paths, const char* before, const char* after) {
    if (summary.outcome != TestOutcome::passed || paths.empty()) return;
    for (auto& path : paths) path = abbreviate(path, 200);
    summary.outcome = TestOutcome::unknown;
    summary.reason = before + some_of(paths) + after;
  };
  note(stale.used, "The tests used ",
       ", built before the last change to the sources. Build or install before you test. If that does not "
       "help, "
       "remove the old build first.");
  note(stale.elsewhere, "The tests may have used ",
       ", built before the last change to the sources. Build or install that again, or remove it if nothing "
       "needs it.");
  note(stale.uncompiled, "Nothing has been compiled since the edit of ",
       ", so these tests did not run it. Build before you test.");
}

}  // namespace sandbox::project

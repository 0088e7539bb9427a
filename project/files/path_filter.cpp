#include "project/files/path_filter.hpp"

#include <algorithm>

#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "project/files/caches.hpp"
#include "project/files/path_lists.hpp"
#include "project/git/spelling.hpp"

namespace sandbox::project {
namespace {

/// For the settings' globs, in which `*` crosses slashes.
bool any_matches(const std::vector<std::string>& globs, const std::string& path) {
  const std::string name(base_name(path));
  return std::ranges::any_of(
      globs, [&](const auto& glob) { return glob_matches(glob, name) || glob_matches(glob, path); });
}

bool any_names(const std::vector<std::string>& globs, const std::string& path) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return glob_names(glob, path); });
}

bool is_git_folder(const std::string& path) {
  const auto name = base_name(path);
  return name.starts_with('.') && to_lower(name) == ".git";
}

/// Its extension if it has one, and else its name.
std::string kind_of_cache(std::string_view path) {
  const auto name = base_name(path);
  const auto dot = name.rfind('.');
  return std::string(dot == std::string_view::npos ? name : name.substr(dot));
}

}  // namespace

PathRules rules_from(const Settings& settings, const FileChoice& choice) {
  PathRules rules{.choice = choice,
                  .takes_fixtures = settings.copies_fixtures,
                  .takes_certificates = settings.copies_certificates,
                  .chosen_at_ns = std::chrono::nanoseconds(current_time().time_since_epoch()).count()};
  if (settings.snapshot_excludes) {
    rules.excludes = *settings.snapshot_excludes;
  } else {
    rules.default_excludes = {"node_modules", "venv", "target", "dist", "build", "vendor", "*.log"};
  }
  return rules;
}

PathFilter::PathFilter(PathRules rules) : rules_(std::move(rules)) { set_likeness(rules_.likeness); }

void PathFilter::set_likeness(Likeness likeness) {
  rules_.likeness = likeness;
  ignore_rules_ = IgnoreRules(likeness);
  for (const auto& file : rules_.ignore_files) learn_rules(file);
  const auto respelt = [likeness](std::vector<std::string> globs) {
    for (auto& glob : globs) glob = common_pattern(glob, likeness);
    return globs;
  };
  operators_excludes_ = respelt(rules_.excludes);
  requests_excludes_ = respelt(rules_.choice.exclude);
}

void PathFilter::learn_rules(const IgnoreFile& file) {
  ignore_rules_.add(file);
  // A rule that takes back the ignoring of a name says that it is work.
  for (auto rule : split(file.text, '\n')) {
    if (!rule.starts_with('!')) continue;
    rule = rule.substr(1, rule.find_last_not_of("/* \r"));
    kinds_of_projects_caches_.insert(kind_of_cache(rule));
  }
}

void PathFilter::add_ignore_file(const std::string& folder, std::string text) {
  rules_.ignore_files.push_back({join_path(rules_.project_prefix, folder), std::move(text)});
  learn_rules(rules_.ignore_files.back());
}

bool PathFilter::is_in_repository(std::string_view path) const {
  return is_within_any(path, rules_.repositories);
}

bool PathFilter::ignores(const std::string& path, bool is_folder) const {
  return ignore_rules_.ignores(join_path(rules_.project_prefix, path), is_folder);
}

bool PathFilter::ignores_file(const std::string& path) const {
  for (std::string_view above = parent_of(path); !above.empty(); above = parent_of(above)) {
    if (ignores(std::string(above), true)) return true;
  }
  return ignores(path, false);
}

bool PathFilter::is_absent_tracked(const std::string& path) const {
  return std::ranges::binary_search(rules_.absent_tracked, path);
}

void PathFilter::learn_of_tracked(const std::string& path, bool is_folder) {
  learn_if_manifest(path);
  // Bytecode that was committed by mistake is no reason to bring more.
  const auto name = base_name(path);
  if (name == "package.json") package_folders_.emplace(parent_of(path));
  const bool may_be_cache = name.starts_with('.') || name == "node_modules" || name.ends_with(".egg-info");
  if (may_be_cache && is_in_repository(path) && has_cache_name(path, is_folder)) {
    kinds_of_projects_caches_.insert(kind_of_cache(path));
  }
}

void PathFilter::learn_if_manifest(const std::string& path) {
  static constexpr auto kManifests = std::to_array<std::string_view>(
      {"package.json", "Cargo.toml", "go.mod", "pom.xml", "build.gradle", "build.gradle.kts", "build.sbt",
       "setup.py", "pyproject.toml", "Gemfile", "composer.json", "CMakeLists.txt", "meson.build",
       "Makefile"});
  if (std::ranges::count(kManifests, base_name(path)) > 0) manifest_folders_.emplace(parent_of(path));
}

/// An installer fills a `node_modules` only beside a manifest, or in a prefix's `lib`. And rules that ignore
/// the top one alone mean the others to be tracked.
bool PathFilter::may_be_written_by_hand(const std::string& path) const {
  const std::string folder(parent_of(path));
  if (base_name(path) != "node_modules" || folder.empty() || !is_in_repository(path)) return false;
  return ignores("node_modules", true) || (!package_folders_.contains(folder) && base_name(folder) != "lib");
}

bool PathFilter::excludes(const std::string& path) const {
  if (is_git_folder(path)) return true;
  if (operators_excludes_.empty() && requests_excludes_.empty()) return false;
  const auto common = common_spelling(path, rules_.likeness);
  return any_matches(operators_excludes_, common) || any_names(requests_excludes_, common);
}

bool PathFilter::is_default_exclude(const std::string& path) const {
  if (is_in_repository(path) || !any_matches(rules_.default_excludes, path) || includes(path)) return false;
  return path.ends_with(".log") || base_name(path) == "node_modules" ||
         manifest_folders_.contains(parent_of(path));
}

std::optional<Exclusion> PathFilter::judge_untracked(const std::string& path, bool is_folder) const {
  if (ignores(path, is_folder)) return Exclusion::ignored;
  const bool is_cache =
      !rules_.default_excludes.empty() && has_cache_name(path, is_folder) && !includes(path);
  if (is_cache || is_default_exclude(path)) return Exclusion::default_excluded;
  return std::nullopt;
}

bool PathFilter::includes(const std::string& path) const {
  return any_glob_covers(rules_.choice.include, path);
}

bool PathFilter::may_include_under(const std::string& folder) const {
  return std::ranges::any_of(rules_.choice.include,
                             [&](const auto& glob) { return glob_may_reach_into(glob, folder); });
}

bool PathFilter::may_be_fixture(const std::string& path) const {
  return rules_.takes_fixtures && is_in_test_data(join_path(rules_.project_prefix, path));
}

bool PathFilter::may_be_certificate(const std::string& path) const {
  return rules_.takes_certificates && is_pem_name(path);
}

std::optional<Exclusion> PathFilter::judge_new(const std::string& path, bool is_folder,
                                               bool is_in_ignored) const {
  if (is_git_folder(path)) return Exclusion::git_folder;
  if (!is_absent_tracked(path)) {
    const bool is_cache = has_cache_name(path, is_folder) && !any_names(rules_.choice.include, path);
    const bool may_be_work = kinds_of_projects_caches_.contains(kind_of_cache(path)) ||
                             (is_folder && may_be_written_by_hand(path));
    if (is_cache && !may_be_work) return Exclusion::cache;
    if (is_in_ignored || ignores(path, is_folder)) return is_cache ? Exclusion::cache : Exclusion::ignored;
  }
  if (excludes(path)) return Exclusion::excluded;
  const auto name = base_name(path);
  if (is_secret_name(name) && (is_folder || !is_env_template(name)) && !may_be_fixture(path)) {
    return Exclusion::secret;
  }
  // This is not inherited: a file added beside included ones in `src/build/` is the agent's work.
  return is_default_exclude(path) ? std::optional(Exclusion::default_excluded) : std::nullopt;
}

std::optional<Exclusion> why_no_change(const Baseline& baseline, const std::string& path) {
  PathFilter filter(baseline.rules);
  for (const auto& entry : baseline.entries) filter.learn_if_manifest(entry.path);
  bool is_in_ignored = false;
  std::string step;
  for (const auto name : split(path, '/')) {
    step = join_path(step, name);
    const auto known = std::ranges::find(baseline.entries, step, &BaselineEntry::path);
    if (known == baseline.entries.end()) {
      if (const auto exclusion = filter.judge_new(step, step != path, is_in_ignored)) return exclusion;
    } else if (known->version.kind == FileKind::other) {
      return is_secret_name(name) ? Exclusion::secret : Exclusion::default_excluded;
    }
    is_in_ignored = known != baseline.entries.end() && known->ignored;
  }
  return std::nullopt;
}

}  // namespace sandbox::project

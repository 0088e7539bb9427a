#include "workspace/path_filter.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/globs.hpp"
#include "core/paths.hpp"
#include "core/policy/paths.hpp"

namespace sandbox::workspace {
namespace {

/// For the settings' globs, in which `*` crosses slashes.
bool any_matches(const std::vector<std::string>& globs, const std::string& path) {
  const std::string name(base_name(path));
  return std::ranges::any_of(
      globs, [&](const auto& glob) { return glob_matches(glob, name) || glob_matches(glob, path); });
}

}  // namespace

PathRules rules_from(const Settings& settings, const FileChoice& choice) {
  if (settings.snapshot_excludes) return {.choice = choice, .excludes = *settings.snapshot_excludes};
  return {.choice = choice,
          .default_excludes = {"node_modules", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache",
                               ".ruff_cache", "target", "dist", "build", ".next", ".nuxt", ".turbo",
                               ".gradle", ".terraform", "vendor", ".DS_Store", "*.pyc", "*.log"}};
}

PathFilter::PathFilter(PathRules rules) : rules_(std::move(rules)) {
  for (const auto& file : rules_.ignore_files) ignore_rules_.add(file);
}

void PathFilter::add_ignore_file(const std::string& folder, std::string text) {
  rules_.ignore_files.push_back({join_path(rules_.project_prefix, folder), std::move(text)});
  ignore_rules_.add(rules_.ignore_files.back());
}

std::optional<Exclusion> PathFilter::forbids(const std::string& path, bool tracked) const {
  const auto name = base_name(path);
  if (is_secret_name(name) && !(tracked && is_env_template(name))) return Exclusion::secret;
  if (to_lower(name) == ".git" || any_matches(rules_.excludes, path) ||
      any_glob_covers(rules_.choice.exclude, path)) {
    return Exclusion::excluded;
  }
  return std::nullopt;
}

std::optional<Exclusion> PathFilter::judge_untracked(const std::string& path, bool is_folder) const {
  if (ignore_rules_.ignores(join_path(rules_.project_prefix, path), is_folder)) return Exclusion::ignored;
  if (any_matches(rules_.default_excludes, path) && !includes(path)) return Exclusion::default_excluded;
  return std::nullopt;
}

bool PathFilter::includes(const std::string& path) const {
  return any_glob_covers(rules_.choice.include, path);
}

bool PathFilter::may_include_under(const std::string& folder) const {
  return std::ranges::any_of(rules_.choice.include,
                             [&](const auto& glob) { return glob_may_reach_into(glob, folder); });
}

std::optional<Exclusion> PathFilter::judge_new(const std::string& path, bool is_folder,
                                               const BaselineEntry* parent) const {
  if (const auto forbidden = forbids(path, false)) return forbidden;
  // A default exclude is not inherited: a file added beside tracked ones in `src/build/` is the agent's work.
  return parent != nullptr && parent->ignored ? Exclusion::ignored : judge_untracked(path, is_folder);
}

bool is_cache(const std::string& path) {
  static const RE2 cache(R"((^|/)(__pycache__|\.\w+_cache|\.nyc_output|node_modules|\.?venv)/$|\.pyc$)");
  return RE2::PartialMatch(path, cache);
}

std::optional<Exclusion> why_no_change(const Baseline& baseline, const std::string& path) {
  const PathFilter filter(baseline.rules);
  const BaselineEntry* parent = nullptr;
  std::string step;
  for (const auto name : split(path, '/')) {
    step = join_path(step, name);
    const auto known = std::ranges::find(baseline.entries, step, &BaselineEntry::path);
    if (known == baseline.entries.end()) {
      if (const auto exclusion = filter.judge_new(step, step != path, parent)) return exclusion;
    } else if (known->version.kind == FileKind::other) {
      return Exclusion::default_excluded;
    }
    parent = known == baseline.entries.end() ? nullptr : &*known;
  }
  return std::nullopt;
}

}  // namespace sandbox::workspace

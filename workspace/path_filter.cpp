#include "workspace/path_filter.hpp"

#include <algorithm>

#include "core/paths.hpp"
#include "core/policy/paths.hpp"

namespace sandbox::workspace {
namespace {

bool any_matches(const std::vector<std::string>& globs, const std::string& path) {
  const std::string name(base_name(path));
  return std::ranges::any_of(
      globs, [&](const auto& glob) { return glob_matches(glob, name) || glob_matches(glob, path); });
}

}  // namespace

PathRules rules_from(const Settings& settings) {
  if (settings.snapshot_excludes) return {.excludes = *settings.snapshot_excludes};
  return {.default_excludes = {"node_modules", ".venv", "venv", "__pycache__", ".pytest_cache", ".mypy_cache",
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
  if (to_lower(name) == ".git" || any_matches(rules_.excludes, path)) return Exclusion::excluded;
  return std::nullopt;
}

std::optional<Exclusion> PathFilter::judge_untracked(const std::string& path, bool is_folder) const {
  if (const auto forbidden = forbids(path, false)) return forbidden;
  if (ignore_rules_.ignores(join_path(rules_.project_prefix, path), is_folder)) return Exclusion::ignored;
  if (any_matches(rules_.default_excludes, path)) return Exclusion::default_excluded;
  return std::nullopt;
}

std::optional<Exclusion> PathFilter::judge_new(const std::string& path, bool is_folder,
                                               const BaselineEntry* parent) const {
  // A default exclude is not inherited: a file added beside tracked ones in `src/build/` is the agent's work.
  return parent != nullptr && parent->ignored ? Exclusion::ignored : judge_untracked(path, is_folder);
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
    }
    parent = known == baseline.entries.end() ? nullptr : &*known;
  }
  return std::nullopt;
}

}  // namespace sandbox::workspace

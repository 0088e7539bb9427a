#include "project/merge/name_clashes.hpp"

#include <algorithm>
#include <set>

#include "core/base/paths.hpp"
#include "core/os/spellings.hpp"

namespace sandbox::project {

std::optional<Conflict> clash_of_names(const Step& step, const ProjectFolder& project) {
  if (step.from || !project.look(step.path) || !os::Spellings(project.root()).differs(step.path))
    return std::nullopt;
  return Conflict{step.path,
                  "the host's disk takes its name for another, which differs only in letter case or "
                  "in how an accent is encoded; rename one of the two"};
}

std::vector<Conflict> foresee_clashes(const std::vector<Step>& steps, const ProjectFolder& project) {
  // Each disk has its own rules for a name that is not ASCII, so such a name may stand for any other.
  const auto outline = [](std::string_view path) {
    auto ascii = fold_case(path);
    return is_ascii(ascii) ? ascii : "";
  };
  std::set<std::string> freed;
  std::vector<Conflict> clashes;
  for (const auto& step : steps) {
    if (!step.to) freed.insert(outline(step.path));
    const auto wanted = outline(step.path);
    const bool may_be_freed =
        freed.contains(wanted) || freed.contains("") || (wanted.empty() && !freed.empty());
    if (may_be_freed || (!clashes.empty() && is_within(step.path, clashes.back().path))) continue;
    if (auto clash = clash_of_names(step, project)) clashes.push_back(std::move(*clash));
  }
  return clashes;
}

}  // namespace sandbox::project

#include "project/environment/toolchains/python_installed.hpp"

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/patterns.hpp"

namespace sandbox::environment::python {
namespace {

/// None if the folder is no virtual environment.
std::set<std::string> packages_in(const std::string& environment, const Installed& installed) {
  std::set<std::string> names;
  const auto libraries = join_path(environment, "lib");
  for (const auto& version : installed.names_in(libraries)) {
    for (const auto& name : installed.names_in(join_path(libraries, version) + "/site-packages")) {
      if (name.ends_with(".dist-info") || name.ends_with(".egg-info") || name.ends_with(".egg-link"))
        names.insert(package_name(name.substr(0, std::min(name.find('-'), name.rfind('.')))));
    }
  }
  return names;
}

}  // namespace

std::optional<std::string> find_installed(const Plan& plan, const Project& project, bool needs_pytest) {
  const auto& installed = plan.wish.installed;
  if (!installed) return std::nullopt;
  auto required = project.dependencies;
  append(required, captures(plan.folder.text("requirements.txt"), R"((?m)^(\w.*))"));
  if (needs_pytest) required.emplace_back("pytest");
  // A marker may rule one out, and an address names none.
  std::erase_if(required, [](const std::string& line) { return mentions(line, "[;:/]"); });

  auto names = installed->in(plan.folder.path());
  std::ranges::partition(names, [](const std::string& name) { return name == ".venv" || name == "venv"; });
  for (const auto& name : names) {
    const auto packages = packages_in(plan.folder.path_of(name), *installed);
    const auto is_there = [&](const std::string& line) { return packages.contains(package_name(line)); };
    if (!packages.empty() && std::ranges::all_of(required, is_there)) return name;
  }
  return std::nullopt;
}

}  // namespace sandbox::environment::python

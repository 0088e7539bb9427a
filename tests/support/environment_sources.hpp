#pragma once

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/sources.hpp"
#include "tests/support/helpers.hpp"

// For the tests of the files that describe an environment.
namespace sandbox::testing::sources {

using namespace environment;
using Tree = std::map<std::string, std::string>;
using Paths = std::set<std::string>;

inline constexpr const char* kDevcontainerFile = ".devcontainer/devcontainer.json";

inline ProjectFiles files_of(const Tree& tree) {
  Strings paths;
  for (const auto& [path, bytes] : tree) paths.push_back(path);
  return {paths, [tree](const std::string& path) { return tree.at(path); }};
}

inline Recipe config_recipe(const std::string& text, Tree tree = {}) {
  tree[kConfigFile] = text;
  return from_config(files_of(tree), "/workspace");
}

inline Recipe dockerfile_recipe(const std::string& text, Tree tree = {}) {
  tree["Dockerfile"] = text;
  return from_dockerfile("Dockerfile", files_of(tree), "/workspace");
}

inline Recipe devcontainer_recipe(const std::string& text, Tree tree = {}) {
  tree[kDevcontainerFile] = text;
  return from_devcontainer(kDevcontainerFile, files_of(tree), "/workspace");
}

/// Each step as `stage user:workdir command`.
inline Strings plan_of(const Recipe& recipe) {
  const Strings stages{"system", "fetch", "install", "source"};
  Strings plan;
  for (const auto& step : recipe.steps) {
    plan.push_back(fmt::format("{} {}:{} {}", stages.at(static_cast<std::size_t>(step.stage)), step.user,
                               step.workdir, step.command));
  }
  return plan;
}

/// All that the cache's key covers.
inline std::string key_of(const Recipe& recipe, const Tree& tree) {
  auto parts = plan_of(recipe);
  append(parts, recipe.variables);
  for (const auto& step : recipe.steps) parts.push_back(step.script);
  for (const auto& [path, bytes] : recipe.manifests) parts.push_back(path + bytes);
  for (const auto& path : recipe.inputs) parts.push_back(tree.contains(path) ? path + tree.at(path) : path);
  return join(parts, "\n");
}

inline bool warns_of(const Recipe& recipe, const std::string& part) {
  return contains(join(recipe.warnings, "\n"), part);
}

inline std::string fault_of(Recipe (*read)(const std::string&, Tree), const std::string& text,
                            const Tree& tree = {}) {
  try {
    read(text, tree);
  } catch (const BadDocument& error) {
    return error.what();
  }
  return "no fault";
}

inline void check_faults(Recipe (*read)(const std::string&, Tree), const Tree& faults_by_text) {
  for (const auto& [text, part] : faults_by_text) {
    const auto fault = fault_of(read, text);
    CAPTURE(text, fault, part);
    CHECK(contains(fault, part));
  }
}

inline std::string as_saved_on_windows(const std::string& text) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char sign : text) saved += sign == '\n' ? "\r\n" : std::string(1, sign);
  return saved;
}

}  // namespace sandbox::testing::sources

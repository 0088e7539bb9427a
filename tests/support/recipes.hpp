#pragma once

#include <algorithm>

#include <re2/re2.h>

#include "project/environment/toolchains/toolchains.hpp"
#include "tests/support/catch.hpp"

// For the tests of what a project's manifests call for.
namespace sandbox::testing::recipes {

using environment::Recipe;
using environment::Stage;
using environment::Step;
using Texts = std::vector<std::string>;
/// Bytes by path.
using Tree = std::map<std::string, std::string>;

inline Recipe recipe_of(const Tree& tree, environment::ManifestWish wish = {}) {
  Texts paths;
  for (const auto& [path, bytes] : tree) paths.push_back(path);
  wish.workspace = "/workspace";
  return from_manifests({paths, [&](const std::string& path) { return tree.at(path); }}, wish);
}

/// Catch2 2 and 3 name their own matcher for this differently.
inline auto holding(const std::string& part) {
  return Catch::Matchers::Predicate<std::string>(
      [part](const std::string& text) { return text.find(part) != std::string::npos; }, "holds " + part);
}

inline Tree with(Tree tree, const Tree& more) {
  for (const auto& [path, bytes] : more) tree[path] = bytes;
  return tree;
}

inline const std::string& text_of(const Step& step) {
  return step.script.empty() ? step.command : step.script;
}

/// The first that runs this text.
inline Step step_with(const Recipe& recipe, const std::string& text) {
  const auto step = std::ranges::find_if(
      recipe.steps, [&](const Step& one) { return text_of(one).find(text) != std::string::npos; });
  INFO("no step runs: " << text);
  REQUIRE(step != recipe.steps.end());
  return *step;
}

/// All that its steps run.
inline std::string text_of(const Recipe& recipe) {
  std::string text;
  for (const auto& step : recipe.steps) text += text_of(step) + "\n";
  return text;
}

inline Texts toolchains_of(const Recipe& recipe) {
  Texts names;
  for (const auto& toolchain : recipe.toolchains) names.push_back(toolchain.name);
  return names;
}

inline Texts manifests_of(const Recipe& recipe) {
  Texts paths;
  for (const auto& [path, bytes] : recipe.manifests) paths.push_back(path);
  return paths;
}

/// The commands that an edit of this file calls for.
inline Texts rebuilds_after(const Recipe& recipe, const std::string& path) {
  Texts commands;
  for (const auto& rebuild : recipe.rebuilds) {
    if (RE2::FullMatch(path, rebuild.sources)) commands.push_back(rebuild.command);
  }
  return commands;
}

}  // namespace sandbox::testing::recipes

#include "project/environment/mirrors/node.hpp"

#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"

namespace sandbox::environment {
namespace {

// Scopes go into files, since a shell may drop a variable with such a name, and Yarn has none for them.

void point_npm(MirrorSurvey& survey, const NodeRegistries& registries) {
  std::string scopes;
  for (const auto& [scope, address] : registries) {
    const auto& url = address.url;
    if (scope.empty()) {
      survey.set("npm_config_registry", url);
      survey.set("pnpm_config_registry", url);
      survey.set("COREPACK_NPM_REGISTRY", url.substr(0, url.find_last_not_of('/') + 1));
    } else {
      scopes += fmt::format("@{}:registry={}\n", scope, url);
    }
  }
  survey.write("${NPM_CONFIG_USERCONFIG:-$HOME/.npmrc}", "^@.*:registry", scopes);
}

void point_yarn(MirrorSurvey& survey, const NodeRegistries& registries) {
  std::string scopes;
  std::set<std::string> plain_hosts;
  for (const auto& [scope, address] : registries) {
    if (!address.registry.uses_tls) plain_hosts.insert(address.registry.place.host);
    if (scope.empty()) {
      survey.set("YARN_NPM_REGISTRY_SERVER", address.url);
    } else {
      scopes += fmt::format("  \"{}\":\n    npmRegistryServer: \"{}\"\n", scope, address.url);
    }
  }
  survey.set("YARN_UNSAFE_HTTP_WHITELIST", join({plain_hosts.begin(), plain_hosts.end()}, ","));
  if (!scopes.empty()) survey.write("$HOME/.yarnrc.yml", "^npmScopes", "npmScopes:\n" + scopes);
}

}  // namespace

void survey_node(MirrorSurvey& survey) {
  static const RE2 scope_name(R"([\w.~-]*)");
  auto npm = read_npm_registries(survey);
  auto yarn = read_yarn_registries(survey);
  // The project chooses the package manager, so each falls back on what the other was told.
  npm.insert(yarn.begin(), yarn.end());
  yarn.insert(npm.begin(), npm.end());
  const auto is_misnamed = [](const auto& entry) { return !RE2::FullMatch(entry.first, scope_name); };
  if (std::erase_if(npm, is_misnamed) + std::erase_if(yarn, is_misnamed) > 0) {
    survey.warn("The settings of npm or Yarn", "a scope has a name that no package can have");
  }
  point_npm(survey, npm);
  point_yarn(survey, yarn);
}

}  // namespace sandbox::environment

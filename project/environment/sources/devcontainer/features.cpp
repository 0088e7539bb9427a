#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/sources/devcontainer/description.hpp"
#include "project/environment/sources/scripts.hpp"
#include "project/environment/sources/values.hpp"

// What a remote feature needs is known only once it is fetched, so scripts/features.sh does most of the work.
namespace sandbox::environment {
namespace {

bool is_local_feature(const std::string& reference) {
  return reference.starts_with("./") || reference.starts_with("../");
}

std::string feature_id(std::string reference) {
  static const RE2 version("(@.*|:[^/]*)$");
  RE2::Replace(&reference, version, "");
  return to_lower(reference);
}

/// Why it is left out, or nothing.
std::string_view feature_obstacle(const std::string& reference) {
  static const RE2 address(R"((https?://\S+|([\w-]+(\.[\w-]+)+|localhost)(:\d+)?/[\w./:@-]+))");
  static const RE2 engine(R"(/docker-(in|outside-of|from)-docker$)");
  if (is_local_feature(reference)) return {};
  if (!RE2::FullMatch(reference, address)) return "write its whole address, with the registry";
  return RE2::PartialMatch(feature_id(reference), engine) ? "a sandbox has no container engine" : "";
}

/// Shell text that sets them.
std::string feature_options(const Devcontainer& container, const Json& written) {
  static const RE2 other_signs(R"(\W)");
  static const RE2 bad_start(R"(^[\d_]+|^$)");
  const auto options = written.is_string() ? Json{{"version", written}} : written;
  std::string script;
  for (const auto& key : keys_at(options, "")) {
    auto name = to_upper(key);
    RE2::GlobalReplace(&name, other_signs, "_");
    RE2::Replace(&name, bad_start, "_");
    script += fmt::format("{}={}\n", name, quote_command({container.text_of(options[key])}));
  }
  return script;
}

/// Gives its folder in the workspace.
std::string bring_local_feature(const Devcontainer& container, const std::string& reference) {
  auto& draft = container.draft;
  const auto folder = container.path_of(reference, "features");
  const auto metadata = join_path(folder, "devcontainer-feature.json");
  if (folder.empty() || !draft.files.has(metadata) || !draft.files.has(folder + "/install.sh")) {
    container.refuse(
        fmt::format("the feature {} needs a folder with devcontainer-feature.json and install.sh",
                    shown_name(reference)));
  }
  warn_of_loosening(draft.files.json(metadata), {"mounts", "privileged", "capAdd", "securityOpt"}, metadata,
                    draft);
  for (const auto& path : draft.files.under(folder)) draft.bring(path);
  return join_path(draft.workspace, folder);
}

/// As the lockfile beside the devcontainer.json pins it, if it does.
std::string locked_feature(const Devcontainer& container, const std::string& reference) {
  const auto path = join_path(parent_of(container.path), base_name(container.path).starts_with('.')
                                                             ? ".devcontainer-lock.json"
                                                             : "devcontainer-lock.json");
  if (!container.draft.files.has(path)) return reference;
  container.draft.recipe.inputs.insert(path);
  const auto lock = container.draft.files.json(path);
  const auto pinned = text_at(lock, (Json::json_pointer("/features") / reference / "resolved").to_string());
  return feature_id(pinned) == feature_id(reference) ? pinned : reference;
}

Strings features_in_order(const Json& config) {
  auto rest = keys_at(config, "/features");
  Strings ordered;
  for (const auto& first : texts_at(config, "/overrideFeatureInstallOrder")) {
    const auto found = std::ranges::find(rest, feature_id(first), feature_id);
    if (found == rest.end()) continue;
    ordered.push_back(*found);
    rest.erase(found);
  }
  append(ordered, rest);
  return ordered;
}

}  // namespace

void add_features(const Devcontainer& container, const std::string& container_user,
                  const std::string& remote_user) {
  static const RE2 makes_user("/[^/]*(common-utils|user)[^/]*$");
  auto& draft = container.draft;
  // They need the open network, even if the Dockerfile has come to the source.
  draft.stage = std::min(draft.stage, Stage::install);
  Strings references;
  std::string script;
  for (const auto& reference : features_in_order(container.json)) {
    const auto& options = container.json["features"][reference];
    if (options == false) continue;
    if (const auto obstacle = feature_obstacle(reference); !obstacle.empty()) {
      draft.warn(fmt::format("The feature {} was left out: {}.", shown_name(reference), obstacle));
      continue;
    }
    const auto folder = is_local_feature(reference) ? bring_local_feature(container, reference) : "";
    draft.may_make_users |= RE2::PartialMatch(reference, makes_user);
    script += fmt::format("add_feature {}\n", quote_command({locked_feature(container, reference),
                                                             feature_options(container, options), folder}));
    references.push_back(reference);
  }
  if (references.empty()) return;

  const auto programs = std::string(kEnvironmentFolder) + "/features/bin";
  const auto account = [](const std::string& user) {
    return quote_command({user.empty() ? "root" : user.substr(0, user.find(':'))});
  };
  draft.variables = draft.recipe.variables;
  draft.arrange(
      "install features " + quote_command(references),
      fmt::format("{}programs={} _CONTAINER_USER={} _REMOTE_USER={}\n{}{}install_features",
                  std::ranges::all_of(references, is_local_feature) ? "" : curl_installer(), programs,
                  account(container_user), account(remote_user), feature_functions(), script));
  container.set_variable("PATH", programs + ":${PATH}");
}

}  // namespace sandbox::environment

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/devcontainer/description.hpp"
#include "project/environment/sources/dockerfile/dockerfile.hpp"
#include "project/environment/sources/sources.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

/// The first of these that is set.
std::string first_filled(const Strings& texts) {
  for (const auto& text : texts) {
    if (!text.empty()) return text;
  }
  return "";
}

void add_devcontainer_image(const Devcontainer& container) {
  const auto& json = container.json;
  // The last two are older spellings.
  const auto dockerfile = first_filled(
      {text_at(json, "/build/dockerfile"), text_at(json, "/build/dockerFile"), text_at(json, "/dockerFile")});
  if (dockerfile.empty()) {
    if (json.contains("build"))
      container.refuse("'build' needs 'dockerfile', a path from this file's folder");
    container.draft.recipe.image = container.text_of(value_at(json, "/image"));
    return;
  }
  const auto path = container.path_of(dockerfile, "build.dockerfile");
  const auto context = first_filled({text_at(json, "/build/context"), text_at(json, "/context")});
  DockerBuild build{
      .dockerfile = path,
      .context = context.empty() ? std::string(parent_of(path)) : container.path_of(context, "build.context"),
      .target = container.text_of(value_at(json, "/build/target"))};
  for (const auto& name : keys_at(json, "/build/args")) {
    // A host's variable leaves it empty, and the Dockerfile's own default does better.
    const auto& written = json["build"]["args"][name];
    if (const auto text = container.text_of(written); !text.empty() || is_empty_string(written))
      build.arguments[name] = text;
  }
  add_dockerfile(build, container.draft);
}

void check_devcontainer_types(const Devcontainer& container) {
  for (const auto* key : {"image", "service", "remoteUser", "containerUser", "workspaceFolder"}) {
    const auto& value = value_at(container.json, std::string("/") + key);
    if (!value.is_null() && !value.is_string()) container.refuse(fmt::format("'{}' must be a string", key));
  }
  for (const auto* key : {"build", "features", "containerEnv", "remoteEnv"}) {
    const auto& value = value_at(container.json, std::string("/") + key);
    if (!value.empty() && !value.is_object()) container.refuse(fmt::format("'{}' must be an object", key));
  }
}

void add_devcontainer_variables(const Devcontainer& container, const std::string& key) {
  for (const auto& name : keys_at(container.json, "/" + key)) {
    const auto& written = container.json[key][name];
    if (written.is_null()) continue;
    const auto value = written.is_string() ? container.value_of(written) : container.text_of(written);
    // An empty HOME or proxy would do more harm than none.
    if (!value.empty() || is_empty_string(written)) container.set_variable(name, value);
  }
}

/// Scripts name the folder that an editor would have mounted the project on.
void link_workspace_folder(const Devcontainer& container) {
  static constexpr std::string_view kProjectName = "${localWorkspaceFolderBasename}";
  auto& draft = container.draft;
  const auto written = text_at(container.json, "/workspaceFolder");
  if (const auto at = written.find(kProjectName); at != std::string::npos) {
    const auto folder = project_path("", "." + written.substr(at + kProjectName.size())).value_or("");
    if (!draft.files.under(folder).empty()) draft.workdir = draft.in_workspace(folder);
  } else if (written.starts_with('/') && written.find('$') == std::string::npos) {
    const auto folder = normalise_path(written);
    if (!is_within(draft.resolve(folder), draft.in_workspace(""))) draft.link(folder, "");
    if (!is_within(folder, draft.workspace)) draft.workdir = folder;
  }
}

/// Says whether it installs the project's dependencies.
bool add_lifecycle_command(const Devcontainer& container, const Json& written, const std::string& key) {
  const auto as_shell_text = [&](const std::string& text) {
    return to_value(text, R"((\$\{[^{}]*\}))", [&](const std::string& whole) {
      const auto value = container.value_of(whole);
      return has_variables(value) ? literal_value(value) : value;
    });
  };
  if (written.empty() || is_empty_string(written)) return false;
  const bool is_list = written.is_array() && texts_at(written, "").size() == written.size();
  if (!is_list && !written.is_string())
    container.refuse(fmt::format("'{}' must be a command, a list of its words, or an object of those", key));
  Strings words;
  for (const auto& word : texts_at(written, ""))
    words.push_back(is_list ? shell_word(container.value_of(word)) : text_of_value(as_shell_text(word)));
  const auto command = join(words, " ");
  auto& draft = container.draft;
  const auto reach = reach_of(command, "", draft.files);
  auto& step = draft.run(command, {"/bin/sh", "-c", command});
  // Once the source is in, the distribution's hosts may be out of reach.
  if (reach.only_installs_system_packages()) {
    step.stage = Stage::install;
    step.access = Access::open;
    step.workdir = "/";
  }
  return reach.installs_dependencies();
}

bool add_lifecycle_commands(const Devcontainer& container, const std::string& key) {
  const auto& written = value_at(container.json, "/" + key);
  bool installs = false;
  for (const auto& command : written.is_object() ? written : Json::array({written}))
    installs |= add_lifecycle_command(container, command, key);
  return installs;
}

}  // namespace

Recipe from_devcontainer(const std::string& path, const ProjectFiles& files, const std::string& workspace) {
  Draft draft(files, workspace, EnvironmentSource::devcontainer);
  const Devcontainer container(path, draft);
  const auto& json = container.json;
  check_devcontainer_types(container);
  warn_of_loosening(json,
                    {"initializeCommand", "mounts", "privileged", "capAdd", "securityOpt", "runArgs",
                     "workspaceMount", "build/options"},
                    path, draft);

  ComposeService service;
  if (json.contains("dockerComposeFile")) {
    service = add_compose_service(container);
  } else {
    add_devcontainer_image(container);
  }
  const auto container_user =
      first_filled({container.text_of(value_at(json, "/containerUser")), service.user, draft.user});
  const auto remote_user = first_filled({container.text_of(value_at(json, "/remoteUser")), container_user});
  add_features(container, container_user, remote_user);
  draft.settle_user(remote_user);

  for (const auto& [name, value] : service.variables) container.set_variable(name, value);
  add_devcontainer_variables(container, "containerEnv");
  add_devcontainer_variables(container, "remoteEnv");
  link_workspace_folder(container);

  bool installs = false;
  for (const std::string key : {"onCreateCommand", "updateContentCommand", "postCreateCommand"})
    installs |= add_lifecycle_commands(container, key);
  const auto built_by = std::ssize(draft.recipe.steps);
  const auto inputs = draft.recipe.inputs;
  for (const std::string key : {"postStartCommand", "postAttachCommand"})
    add_lifecycle_commands(container, key);
  auto& steps = draft.recipe.steps;
  draft.recipe.start_steps.assign(steps.begin() + built_by, steps.end());
  steps.erase(steps.begin() + built_by, steps.end());
  draft.recipe.inputs = inputs;
  draft.recipe.wants_manifests = !installs;
  return draft.finish();
}

std::optional<std::string> find_devcontainer(const ProjectFiles& files) {
  for (const auto* path : {".devcontainer/devcontainer.json", ".devcontainer.json"}) {
    if (files.has(path)) return path;
  }
  const auto others = files.matching(R"(\.devcontainer/[^/]+/devcontainer\.json)");
  return others.empty() ? std::nullopt : std::optional(others.front());
}

}  // namespace sandbox::environment

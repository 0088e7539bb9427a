#include <algorithm>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/compose_files.hpp"
#include "project/environment/sources/devcontainer/description.hpp"
#include "project/environment/sources/dockerfile/dockerfile.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

struct ComposeReader {
  const Devcontainer& container;
  /// The first one, which paths start from.
  std::string file;
  Json service = Json::object();

  void read_files(const std::string& name) {
    const auto paths = compose_paths_of(container);
    container.draft.recipe.inputs.insert(paths.begin(), paths.end());
    const ComposeFiles compose(container.draft.files, paths);
    file = compose.path();
    if (compose.services().contains(name)) service = compose.services()[name];
  }

  std::string interpolate(const std::string& written) const {
    return with_defaults(written, [&](const std::string& name, bool /*has_default*/) {
      warn_of_host_variable(name, file, container.draft);
    });
  }

  std::string text(const std::string& pointer) const { return interpolate(text_at(service, pointer)); }

  std::vector<std::pair<std::string, std::string>> table(const std::string& pointer) const {
    std::vector<std::pair<std::string, std::string>> entries;
    for (const auto& name : keys_at(service, pointer)) {
      const auto& value = value_at(service, pointer)[name];
      if (value.is_string()) entries.emplace_back(name, interpolate(value));
      if (value.is_boolean()) warn_of_host_variable(name, file, container.draft);
    }
    return entries;
  }

  DockerBuild build() const {
    if (service["build"].contains("dockerfile_inline"))
      throw BadDocument(
          file, 0, "'dockerfile_inline' is not supported: put it in a file, and name that as 'dockerfile'");
    const auto context = project_path(std::string(parent_of(file)), text("/build/context"));
    const auto name = text("/build/dockerfile");
    const auto dockerfile = project_path(context.value_or(""), name.empty() ? "Dockerfile" : name);
    if (!context || !dockerfile)
      throw BadDocument(file, 0, "'build' leads out of the project: give paths in it");
    const auto arguments = table("/build/args");
    return {*dockerfile, context, {arguments.begin(), arguments.end()}, text("/build/target")};
  }
};

}  // namespace

Strings compose_paths_of(const Devcontainer& container) {
  auto paths = texts_at(container.json, "/dockerComposeFile");
  for (auto& path : paths) path = container.path_of(path, "dockerComposeFile");
  return paths;
}

ComposeService add_compose_service(const Devcontainer& container) {
  auto& draft = container.draft;
  const auto name = text_at(container.json, "/service");
  ComposeReader reader{container};
  reader.read_files(name);
  const auto& service = reader.service;
  if (value_at(service, "/build").is_object()) {
    add_dockerfile(reader.build(), draft);
  } else if (draft.recipe.image = reader.text("/image"); draft.recipe.image.empty()) {
    container.refuse("'service' must name a compose service with an 'image' or a 'build' of its own");
  }

  Strings ignored{"privileged", "cap_add", "security_opt", "devices", "env_file", "secrets"};
  // A path from the compose file is how the project itself gets in, and the sandbox has that.
  const auto is_project = [](const Json& volume) {
    return text_at(volume, volume.is_object() ? "/source" : "").starts_with('.');
  };
  if (!std::ranges::all_of(value_at(service, "/volumes"), is_project)) ignored.emplace_back("volumes");
  warn_of_loosening(service, ignored, reader.file, draft);

  ComposeService result{.variables = reader.table("/environment"), .user = reader.text("/user")};
  for (auto& [variable, value] : result.variables) value = literal_value(value);
  // As `${UID}:${GID}` comes out.
  if (result.user.starts_with(':')) result.user.clear();
  return result;
}

}  // namespace sandbox::environment

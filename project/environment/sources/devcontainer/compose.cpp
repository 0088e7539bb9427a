#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/devcontainer/description.hpp"
#include "project/environment/sources/dockerfile/dockerfile.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

/// Follows YAML's merge key, `<<`.
// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
Json with_yaml_merges(const Json& node) {
  if (!node.is_object()) return node;
  auto merged = Json::object();
  for (const auto& item : node.items()) {
    if (item.key() != "<<") merged[item.key()] = with_yaml_merges(item.value());
  }
  const auto& bases = value_at(node, "/<<");
  for (const auto& base : bases.is_array() ? bases : Json::array({bases})) {
    const auto whole = with_yaml_merges(base);
    for (const auto& key : keys_at(whole, "")) {
      if (!merged.contains(key)) merged[key] = whole[key];
    }
  }
  return merged;
}

/// Compose takes an object, or a list of `NAME=value`. A name alone, which asks for the host's value, is
/// false.
Json compose_table(const Json& written) {
  auto table = Json::object();
  for (const auto& name : keys_at(written, ""))
    table[name] = written[name].is_null() ? Json(false) : written[name];
  for (const auto& entry : texts_at(written, "")) {
    const auto name = entry.substr(0, entry.find('='));
    table[name] = name == entry ? Json(false) : Json(entry.substr(name.size() + 1));
  }
  return table;
}

/// In the one form in which files can be merged.
Json regular_service(Json service) {
  if (value_at(service, "/build").is_string()) service["build"] = {{"context", service["build"]}};
  for (const auto* pointer : {"/environment", "/build/args"}) {
    const auto& written = value_at(service, pointer);
    if (!written.is_null()) service[Json::json_pointer(pointer)] = compose_table(written);
  }
  return service;
}

struct ComposeReader {
  const Devcontainer& container;
  /// The first one, which paths start from.
  std::string file;
  Json service = Json::object();

  void read_files(const std::string& name) {
    auto& draft = container.draft;
    std::set<std::string> others;
    for (const auto& written : texts_at(container.json, "/dockerComposeFile")) {
      const auto path = container.path_of(written, "dockerComposeFile");
      if (!draft.files.has(path))
        throw BadDocument(path, 0, "the project has no such file, or it is ignored");
      if (file.empty()) file = path;
      draft.recipe.inputs.insert(path);
      const auto services = with_yaml_merges(value_at(draft.files.yaml(path), "/services"));
      for (const auto& key : keys_at(services, "")) {
        if (key != name) others.insert(shown_name(key));
        if (key == name && services[key].is_object()) service.merge_patch(regular_service(services[key]));
      }
    }
    if (!others.empty())
      draft.warn(fmt::format("The other compose services were not started: {}.",
                             some_of({others.begin(), others.end()})));
  }

  std::string interpolate(const std::string& written) const {
    static const RE2 variable(R"(\$\{?(\w*)(?::?-(.*)\})?.*)", RE2::Latin1);
    const auto value =
        to_value(written, R"((\$\$|\$[A-Za-z_]\w*|\$\{(?:[^{}]|\{[^{}]*\})*\}))", [&](const auto& whole) {
          std::string name;
          std::string fallback;
          if (whole == "$$" || !RE2::FullMatch(whole, variable, &name, &fallback)) return std::string("$$");
          warn_of_host_variable(name, file, container.draft);
          return fallback;
        });
    return text_of_value(value);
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
  if (service.contains("extends"))
    draft.warn(fmt::format("'extends' in {} was not followed.", printable(reader.file)));

  ComposeService result{.variables = reader.table("/environment"), .user = reader.text("/user")};
  for (auto& [variable, value] : result.variables) value = literal_value(value);
  // As `${UID}:${GID}` comes out.
  if (result.user.starts_with(':')) result.user.clear();
  return result;
}

}  // namespace sandbox::environment

#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/edit_distance.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/dockerfile/dockerfile.hpp"
#include "project/environment/sources/sources.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

bool is_filled_text(const Json& value) {
  return value.is_string() && !trim(value.get_ref<const std::string&>()).empty() &&
         value.get_ref<const std::string&>().find('\0') == std::string::npos;
}
bool is_text_list(const Json& value) {
  return value.is_array() && std::ranges::all_of(value, is_filled_text);
}
bool is_text_table(const Json& value) {
  return value.is_object() && std::ranges::all_of(value, [](const Json& item) { return item.is_string(); });
}

bool is_service(const Json& value) {
  const auto fits = [](const auto& item) {
    const auto& [key, given] = item;
    if (key == "env") return is_text_table(given);
    if (key == "command" && is_text_list(given)) return true;
    return (key == "name" || key == "image" || key == "command" || key == "ready") && is_filled_text(given);
  };
  if (!value.is_object()) return is_filled_text(value);
  return value.contains("name") && std::ranges::all_of(value.get_ref<const Json::object_t&>(), fits);
}

struct ConfigKey {
  std::string_view name;
  bool (*fits)(const Json&);
  std::string_view wanted;
};

/// docs/sandbox-mcp.schema.json has the same.
constexpr std::array<ConfigKey, 8> kConfigKeys{{
    {"$schema", is_filled_text, "a string"},
    {"image", is_filled_text, R"(an image's name, such as "node:22")"},
    {"dockerfile", is_filled_text, R"(a path in the project, such as "docker/test.Dockerfile")"},
    {"system_packages", is_text_list, R"(a list of names, such as ["libpq-dev"])"},
    {"setup_commands", is_text_list, R"(a list of commands, such as ["npm ci"])"},
    {"variables", is_text_table, R"(an object of strings, such as {"PORT": "8080"})"},
    {"test_command", is_filled_text, R"(one command, such as "npm test")"},
    {"services", [](const Json& value) { return value.is_array() && std::ranges::all_of(value, is_service); },
     R"(a list of names from the compose file, or of objects such as {"name": "db", "image": "postgres:17"})"},
}};

[[noreturn]] void refuse_config(const std::string& fault) { throw BadDocument(kConfigFile, 0, fault); }

[[noreturn]] void refuse_config_key(const std::string& key) {
  const auto distance = [&](const ConfigKey& known) {
    // `packages` and `base_image` are further from theirs than from others.
    const auto name = to_lower(abbreviate(key, 100));
    const bool overlaps =
        name.find(known.name) != std::string::npos || known.name.find(name) != std::string::npos;
    return overlaps ? 0 : edit_distance(name, known.name);
  };
  Strings names;
  for (const auto& known : kConfigKeys) names.emplace_back(known.name);
  refuse_config(fmt::format("{} is not a key. Did you mean '{}'? The keys are {}", shown_name(key),
                            std::ranges::min(kConfigKeys, {}, distance).name, join(names, ", ")));
}

void check_config(const Json& config) {
  if (!config.is_object()) refuse_config(R"(it must be an object, such as {"image": "node:22"})");
  for (const auto& item : config.items()) {
    const auto* key = std::ranges::find(kConfigKeys, item.key(), &ConfigKey::name);
    if (key == kConfigKeys.end()) refuse_config_key(item.key());
    if (!key->fits(item.value())) refuse_config(fmt::format("'{}' must be {}", key->name, key->wanted));
  }
  if (config.contains("image") && config.contains("dockerfile"))
    refuse_config("it has both 'image' and 'dockerfile': keep one");
  static const RE2 package(R"([A-Za-z0-9][A-Za-z0-9_+.:=~-]*)");
  for (const auto& name : texts_at(config, "/system_packages")) {
    if (!RE2::FullMatch(name, package))
      refuse_config(
          fmt::format("'system_packages' cannot hold {}: give one package in each string", shown_name(name)));
  }
  for (const auto& name : keys_at(config, "/variables")) {
    if (!is_variable_name(name))
      refuse_config(fmt::format("'variables' cannot hold {}: use letters, digits and _, and no digit first",
                                shown_name(name)));
  }
}

}  // namespace

std::vector<ServiceWish> services_in_config(const ProjectFiles& files) {
  const auto config = files.json(kConfigFile);
  check_config(config);
  std::vector<ServiceWish> wishes;
  for (const auto& entry : value_at(config, "/services")) {
    auto& wish = wishes.emplace_back(ServiceWish{.name = text_at(entry, entry.is_string() ? "" : "/name"),
                                                 .image = text_at(entry, "/image"),
                                                 .command = texts_at(entry, "/command"),
                                                 .ready = text_at(entry, "/ready")});
    if (value_at(entry, "/command").is_string()) wish.command = words_of_command(wish.command.at(0));
    for (const auto& name : keys_at(entry, "/env")) wish.variables[name] = entry["env"][name];
  }
  return wishes;
}

Recipe from_config(const ProjectFiles& files, const std::string& workspace) {
  const auto config = files.json(kConfigFile);
  check_config(config);
  Draft draft(files, workspace, EnvironmentSource::config);
  auto& recipe = draft.recipe;
  recipe.inputs.insert(kConfigFile);
  recipe.image = text_at(config, "/image");
  if (config.contains("dockerfile")) {
    const auto path = project_path("", text_at(config, "/dockerfile"));
    if (!path || !files.has(*path))
      refuse_config("'dockerfile' names no file of the project: give its path from the top");
    add_dockerfile({.dockerfile = *path}, draft);
  }
  draft.settle_user(draft.user);

  for (const auto& name : keys_at(config, "/variables")) {
    const auto value = to_value(text_at(config, "/variables/" + name),
                                fmt::format(R"((\$\$|\$\{{{}\}}))", kVariableName), std::identity());
    recipe.variables.push_back(fmt::format("{}={}", name, value));
  }
  if (const auto packages = texts_at(config, "/system_packages"); !packages.empty())
    recipe.steps.push_back(install_system_packages(packages));
  for (const auto& command : texts_at(config, "/setup_commands")) draft.run(command, {});
  recipe.wants_manifests = !config.contains("setup_commands");
  if (config.contains("test_command")) recipe.test_command = text_at(config, "/test_command");
  return draft.finish();
}

}  // namespace sandbox::environment

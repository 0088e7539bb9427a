#include "project/environment/sources/devcontainer/description.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {

Devcontainer::Devcontainer(std::string file_path, Draft& its_draft)
    : path(std::move(file_path)), json(its_draft.files.json(path)), draft(its_draft) {
  if (!draft.files.has(path)) refuse("the project has no such file, or it is ignored");
  if (!json.is_object()) refuse(R"(it must be an object, such as {"image": "node:22"})");
  draft.recipe.inputs.insert(path);
}

std::string Devcontainer::value_of(const std::string& written) const {
  static const RE2 variable(R"(\$\{(localEnv|env|containerEnv):([^:}]*)(?::([^}]*))?\})", RE2::Latin1);
  static const RE2 folder(R"(\$\{(?:local|container)WorkspaceFolder(Basename)?\})");
  return to_value(written, R"((\$\{[^{}]*\}))", [&](const std::string& whole) {
    std::string kind;
    std::string name;
    std::string fallback;
    if (RE2::FullMatch(whole, folder, &kind))
      return literal_value(kind.empty() ? std::string_view(draft.workspace) : base_name(draft.workspace));
    if (whole == "${devcontainerId}") return std::string("sandbox");
    if (!RE2::FullMatch(whole, variable, &kind, &name, &fallback)) return literal_value(whole);
    if (kind != "containerEnv") {
      warn_of_host_variable(name, path, draft);
      return literal_value(fallback);
    }
    // What the image sets is not known yet, so a default stands unless the recipe sets the variable.
    const bool is_set = name == "PATH" || std::ranges::any_of(draft.recipe.variables, [&](const auto& entry) {
                          return entry.starts_with(name + "=");
                        });
    return is_variable_name(name) && (is_set || fallback.empty()) ? "${" + name + "}"
                                                                  : literal_value(fallback);
  });
}

std::string Devcontainer::text_of(const Json& written) const {
  if (written.is_structured() || written.is_null()) return "";
  return written.is_string() ? text_of_value(value_of(written)) : written.dump();
}

std::string Devcontainer::path_of(const std::string& written, const std::string& key) const {
  const auto text = text_of(written);
  const bool is_from_top = written.starts_with("${") && is_within(text, draft.workspace);
  const auto found = is_from_top ? project_path("", "." + text.substr(draft.workspace.size()))
                                 : project_path(std::string(parent_of(path)), text);
  if (!found)
    refuse(fmt::format("'{}' leads out of the project: give a path in it, from this file's folder", key));
  return *found;
}

void Devcontainer::set_variable(const std::string& name, const std::string& value) const {
  if (is_variable_name(name)) return draft.recipe.variables.push_back(name + "=" + value);
  draft.warn(
      fmt::format("The variable {} was left out, since a shell cannot take that name.", shown_name(name)));
}

void warn_of_loosening(const Json& settings, const Strings& keys, const std::string& place, Draft& draft) {
  for (const auto& key : keys) {
    const auto& value = value_at(settings, "/" + key);
    if (value.empty() || value == false || value == "false" || is_empty_string(value)) continue;
    draft.warn(fmt::format("'{}' in {} was ignored: a project cannot reach the host or loosen its sandbox.",
                           key, printable(place)));
  }
}

void warn_of_host_variable(const std::string& name, const std::string& file, Draft& draft) {
  draft.warn(fmt::format("{} asks for the host's variable {}, and got its default or nothing.",
                         printable(file), shown_name(name)));
}

}  // namespace sandbox::environment

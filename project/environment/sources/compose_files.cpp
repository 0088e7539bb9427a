#include "project/environment/sources/compose_files.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "project/environment/sources/commands.hpp"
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

/// Compose adds these lists up, and has any other replace the earlier one.
void lay_over(Json& service, Json later) {
  for (const auto* key : {"ports", "volumes"}) {
    if (service.contains(key) && service[key].is_array() && later.contains(key) && later[key].is_array())
      later[key].insert(later[key].begin(), service[key].begin(), service[key].end());
  }
  service.merge_patch(later);
}

Json services_in(const ProjectFiles& files, const std::string& path) {
  if (!files.has(path)) throw BadDocument(path, 0, "the project has no such file, or it is ignored");
  return with_yaml_merges(value_at(files.yaml(path), "/services"));
}

/// With what it extends.
Json whole_service(const ProjectFiles& files, std::string path, Json service) {
  constexpr int kLongestChain = 10;
  for (int links = 0; service.contains("extends"); ++links) {
    const auto base = service["extends"];
    service.erase("extends");
    if (const auto file = text_at(base, "/file"); !file.empty())
      path = project_path(std::string(parent_of(path)), file).value_or(file);
    const auto others = services_in(files, path);
    const auto name = base.is_string() ? text_at(base, "") : text_at(base, "/service");
    if (links == kLongestChain || !others.contains(name) || !others[name].is_object())
      throw BadDocument(path, 0, "a service extends one that is not there, or itself");
    auto whole = regular_service(others[name]);
    lay_over(whole, std::move(service));
    service = std::move(whole);
  }
  return service;
}

}  // namespace

ComposeFiles::ComposeFiles(const ProjectFiles& files, const Strings& paths)
    : path_(paths.empty() ? "" : paths.front()) {
  for (const auto& path : paths) {
    const auto services = services_in(files, path);
    const auto document = files.yaml(path);
    for (const std::string section : {"secrets", "configs"}) {
      for (const auto& name : keys_at(document, "/" + section))
        files_[{section, name}] = text_at(document[section][name], "/file");
    }
    for (const auto& name : keys_at(services, "")) {
      if (services[name].is_object())
        lay_over(services_[name], whole_service(files, path, regular_service(services[name])));
    }
  }
}

std::string ComposeFiles::file_of(const std::string& section, const std::string& name) const {
  const auto found = files_.find({section, name});
  return found == files_.end() ? "" : found->second;
}

std::string with_defaults(const std::string& written,
                          const std::function<void(const std::string&, bool)>& note_unset) {
  static const RE2 variable(R"((?s)\$\{?(\w*)(?:(:?-)(.*)\})?.*)", RE2::Latin1);
  static const RE2 inner(R"(\$\{\w+(?::?-([^{}]*))?\})", RE2::Latin1);
  return text_of_value(to_value(
      written, R"((\$\$|\$[A-Za-z_]\w*|\$\{(?:[^{}]|\{[^{}]*\})*\}))", [&](const std::string& whole) {
        std::string name;
        std::string sign;
        std::string fallback;
        if (whole == "$$" || !RE2::FullMatch(whole, variable, &name, &sign, &fallback))
          return std::string("$$");
        note_unset(name, !sign.empty());
        RE2::GlobalReplace(&fallback, inner, R"(\1)");
        return fallback;
      }));
}

std::vector<Strings> find_compose_files(const ProjectFiles& files, const std::string& workdir) {
  static const RE2 usual(R"((?:docker-)?compose\.ya?ml)");
  auto paths = files.matching(R"((?:[^/]+/){0,3}(?:docker-)?compose(?:[._-][^/]*)?\.ya?ml)");
  std::ranges::sort(paths, {}, [&](const std::string& path) {
    const bool is_for_tests = RE2::PartialMatch(std::string(base_name(path)), "test|dev|local|ci");
    return std::tuple(parent_of(path) != workdir, std::ranges::count(path, '/'),
                      !RE2::FullMatch(std::string(base_name(path)), usual), !is_for_tests, path);
  });
  std::vector<Strings> found;
  for (const auto& path : paths) {
    if (path.find(".override.") != std::string::npos) continue;
    auto& together = found.emplace_back(Strings{path});
    for (const auto* ending : {".override.yaml", ".override.yml"}) {
      if (const auto other = path.substr(0, path.rfind('.')) + ending; files.has(other))
        together.push_back(other);
    }
  }
  return found;
}

}  // namespace sandbox::environment

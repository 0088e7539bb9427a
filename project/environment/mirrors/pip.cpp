#include <algorithm>

#include "core/base/text.hpp"
#include "project/environment/mirrors/python.hpp"

namespace sandbox::environment {
namespace {

std::string pip_key(std::string_view written) {
  auto key = to_lower(written.substr(written.starts_with("--") ? 2 : 0));
  std::ranges::replace(key, '_', '-');
  return key;
}

/// The weakest comes first. That of a virtual environment is left out, since it may be a project's.
Strings pip_files(MirrorSurvey& survey) {
  const auto named = survey.variable("PIP_CONFIG_FILE");
  if (named == "/dev/null") return {};
  auto paths = survey.in_system_configs("pip/pip.conf");
  paths.push_back(survey.in_system("/etc/pip.conf"));
  append(paths, survey.read(named)
                    ? Strings{named}
                    : Strings{survey.in_home(".pip/pip.conf"), survey.in_user_config("pip/pip.conf")});
  return paths;
}

UserSettings read_pip_settings(MirrorSurvey& survey) {
  std::map<std::string, UserSettings> sections;
  for (const auto& path : pip_files(survey)) {
    const auto text = survey.read(path).value_or("");
    const auto file = parse_ini(text);
    if (file.contains("")) {
      survey.warn(path, "a setting stands before any heading such as [global]");
    }
    for (const auto& [section, entries] : file.items()) {
      for (const auto& [key, value] : entries.items()) {
        sections[section][pip_key(key)] = {std::string(trim(value.get<std::string>())), path};
      }
    }
  }
  UserSettings settings;
  for (const auto& [name, value] : survey.variables()) {
    if (name.starts_with("PIP_")) settings[pip_key(name.substr(4))] = {survey.variable(name), name};
  }
  for (const char* section : {"install", "global"}) {
    std::erase_if(settings, [](const auto& entry) { return entry.second.value.empty(); });
    settings.merge(sections[section]);
  }
  return settings;
}

}  // namespace

PythonIndexes read_pip_indexes(MirrorSurvey& survey) {
  const auto settings = read_pip_settings(survey);
  const auto admit_all = [&](const char* key) {
    const auto list = setting_at(settings, key);
    std::vector<RegistryAddress> indexes;
    for (const auto& url : words_in(list.value)) {
      if (const auto index = admit_python_index(survey, {url, list.origin})) indexes.push_back(*index);
    }
    return indexes;
  };
  survey.trust(setting_at(settings, "cert"));
  return {.main = admit_python_index(survey, setting_at(settings, "index-url")),
          .extra = admit_all("extra-index-url"),
          .flat = admit_all("find-links")};
}

}  // namespace sandbox::environment

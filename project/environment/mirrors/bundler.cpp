#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"

namespace sandbox::environment {
namespace {

UserSettings read_bundler_settings(MirrorSurvey& survey) {
  const auto home = survey.variable("BUNDLE_USER_HOME");
  const auto path = first_filled({survey.variable("BUNDLE_CONFIG"), survey.variable("BUNDLE_USER_CONFIG"),
                                  home.empty() ? survey.in_home(".bundle/config") : home + "/config"});
  const auto file = survey.variable("BUNDLE_IGNORE_CONFIG").empty() ? survey.read(path, parse_yaml) : Json();
  UserSettings settings;
  for (const auto& key : keys_at(file, "")) settings[key] = {text_at(file[key], ""), path};
  for (const auto& [name, value] : survey.variables()) {
    // The name itself may hold a URL with a login.
    if (name.starts_with("BUNDLE_")) settings[name] = {survey.variable(name), "A BUNDLE_ variable"};
  }
  return settings;
}

std::string bundler_key(const std::string& name) {
  std::string key = "BUNDLE_";
  for (const char sign : to_upper(name))
    key += sign == '.' ? "__" : sign == '-' ? "___" : std::string(1, sign);
  return key;
}

/// Gives the URL without its login, or nothing if it is unusable.
std::string admit_gem_server(MirrorSurvey& survey, const UserSettings& settings, const UserSetting& url) {
  const auto address = survey.address(url);
  if (!address) return "";
  auto login = setting_at(settings, bundler_key(address->url + (address->url.ends_with('/') ? "" : "/")));
  if (login.value.empty()) login = setting_at(settings, bundler_key(address->registry.place.host));
  survey.admit(*address, {url_login(login.value), first_filled({login.origin, url.origin})});
  return address->url;
}

void pass_on_gem_mirrors(MirrorSurvey& survey, const UserSettings& settings) {
  static const RE2 variable_name(R"(\w+)");
  static const RE2 name_with_url(R"([\w:/.~%-]+)");
  std::string lines;
  for (const auto& [key, setting] : settings) {
    if (!key.starts_with("BUNDLE_MIRROR__") || key.find("__FALLBACK_TIMEOUT") != std::string::npos) continue;
    if (!RE2::FullMatch(key, name_with_url)) {
      survey.warn(setting.origin, "a mirror is for a source whose URL has a login or an unusual sign");
      continue;
    }
    const auto url = admit_gem_server(survey, settings, setting);
    if (RE2::FullMatch(key, variable_name)) {
      survey.set(key, url);
    } else if (!url.empty()) {
      lines += fmt::format("{}: \"{}\"\n", key, url);
    }
  }
  survey.write("$HOME/.bundle/config", "^BUNDLE_MIRROR__", lines);
}

/// The sources of `gem`, which installs Bundler itself.
void pass_on_gem_sources(MirrorSurvey& survey, const UserSettings& settings) {
  for (const auto& path :
       {survey.in_home(".gemrc"), survey.in_user_config("gem/gemrc"), survey.in_system("/etc/gemrc")}) {
    const auto sources = texts_at(survey.read(path, parse_yaml), "/:sources");
    std::string lines;
    for (const auto& source : sources) {
      const auto url = admit_gem_server(survey, settings, {source, path});
      if (!url.empty()) lines += fmt::format("- \"{}\"\n", url);
    }
    if (!lines.empty()) survey.write("$HOME/.gemrc", "^:sources:", ":sources:\n" + lines);
    if (!sources.empty()) return;
  }
}

}  // namespace

void survey_bundler(MirrorSurvey& survey) {
  const auto settings = read_bundler_settings(survey);
  pass_on_gem_mirrors(survey, settings);
  pass_on_gem_sources(survey, settings);
  survey.trust(setting_at(settings, "BUNDLE_SSL_CA_CERT"));
}

}  // namespace sandbox::environment

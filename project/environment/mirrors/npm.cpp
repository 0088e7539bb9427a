#include <algorithm>

#include <re2/re2.h>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "project/environment/mirrors/node.hpp"

namespace sandbox::environment {
namespace {

/// Without its quotes, or else without its comment.
std::string npmrc_text(std::string_view written) {
  static const RE2 quoted(R"re((?:"(.*)"|'(.*)')\s*(?:[;#].*)?)re", RE2::Latin1);
  static const RE2 comment(R"((^|[^\\])[;#].*)", RE2::Latin1);
  static const RE2 escape(R"(\\([\\;#"]))", RE2::Latin1);
  std::string text(trim(written));
  if (std::string in_double, in_single; RE2::FullMatch(text, quoted, &in_double, &in_single)) {
    text = in_double + in_single;
  } else {
    RE2::Replace(&text, comment, R"(\1)");
  }
  RE2::GlobalReplace(&text, escape, R"(\1)");
  return std::string(trim(text));
}

UserSettings read_npmrc(MirrorSurvey& survey, const std::string& path) {
  const auto text = survey.read(path).value_or("");
  UserSettings settings;
  for (const auto line : split(text, '\n')) {
    // What follows a heading belongs to that section, which npm never looks at.
    if (trim(line).starts_with('[')) break;
    const auto equals = line.find('=');
    if (equals == std::string_view::npos) continue;
    settings[survey.expand(npmrc_text(line.substr(0, equals)))] = {
        survey.expand(npmrc_text(line.substr(equals + 1))), path};
  }
  settings.erase("");
  return settings;
}

UserSettings read_classic_yarnrc(MirrorSurvey& survey) {
  static const RE2 entry(R"re("?((?:@[^\s":]+:)?registry|cafile)"?\s+"?([^\s"]+)"?\s*(?:#.*)?)re",
                         RE2::Latin1);
  const auto path = survey.in_home(".yarnrc");
  const auto text = survey.read(path).value_or("");
  UserSettings settings;
  for (const auto line : split(text, '\n')) {
    if (std::string key, value; RE2::FullMatch(line, entry, &key, &value)) settings[key] = {value, path};
  }
  return settings;
}

/// A name in lower case comes later, and so wins.
UserSettings read_npm_variables(const MirrorSurvey& survey, const std::string& prefix) {
  UserSettings settings;
  for (const auto& [name, value] : survey.variables()) {
    if (!to_lower(name).starts_with(prefix) || name.size() == prefix.size() || trim(value).empty()) continue;
    auto key = name.substr(prefix.size());
    if (!key.starts_with("//")) {
      key = to_lower(key);
      std::replace(key.begin() + 1, key.end(), '_', '-');
    }
    settings[key] = {survey.expand(survey.variable(name)), name};
  }
  return settings;
}

/// The strongest source comes first, since `merge` keeps what is there.
UserSettings read_npm_settings(MirrorSurvey& survey) {
  auto settings = read_npm_variables(survey, "npm_config_");
  settings.merge(read_npm_variables(survey, "pnpm_config_"));
  const auto value_of = [&](const char* key) { return setting_at(settings, key).value; };
  settings.merge(read_npmrc(survey, first_filled({value_of("userconfig"), survey.in_home(".npmrc")})));
  const auto prefix = value_of("prefix");
  const auto global = first_filled({value_of("globalconfig"), prefix.empty() ? "" : prefix + "/etc/npmrc"});
  const Strings usual{survey.in_system("/usr/local/etc/npmrc"), survey.in_system("/usr/etc/npmrc"),
                      survey.in_system("/etc/npmrc")};
  settings.merge(read_npmrc(survey, survey.in_user_config("pnpm/rc")));
  settings.merge(read_classic_yarnrc(survey));
  for (const auto& path : global.empty() ? usual : Strings{global}) settings.merge(read_npmrc(survey, path));
  return settings;
}

/// From the keys that begin with `prefix`.
UserSetting npm_login_at(const UserSettings& settings, const std::string& prefix) {
  const auto token = setting_at(settings, prefix + "_authToken");
  if (!token.value.empty()) return {bearer_login(token.value), token.origin};
  const auto pair = setting_at(settings, prefix + "_auth");
  if (!pair.value.empty()) return {"Basic " + pair.value, pair.origin};
  const auto user = setting_at(settings, prefix + "username").value;
  const auto password = setting_at(settings, prefix + "_password");
  if (user.empty() || password.value.empty()) return {};
  return {basic_login(user, from_base64(password.value).value_or(password.value)), password.origin};
}

/// The login whose key has the longest part of the registry's path.
UserSetting npm_login(const UserSettings& settings, const RegistryAddress& address) {
  UserSetting best;
  std::size_t longest = 0;
  for (const auto& [key, setting] : settings) {
    const auto colon = key.rfind(':');
    if (!key.starts_with("//") || colon == std::string::npos) continue;
    const auto place =
        parse_registry_address((address.registry.uses_tls ? "https:" : "http:") + key.substr(0, colon));
    if (!place || !place->covers(address) || place->registry.path.size() <= longest) continue;
    const auto login = npm_login_at(settings, key.substr(0, colon + 1));
    if (login.value.empty()) continue;
    best = login;
    longest = place->registry.path.size();
  }
  return best;
}

}  // namespace

NodeRegistries read_npm_registries(MirrorSurvey& survey) {
  static const RE2 registry_key("(?:@(.+):)?registry", RE2::Latin1);
  const auto settings = read_npm_settings(survey);
  NodeRegistries registries;
  for (const auto& [key, setting] : settings) {
    std::string scope;
    if (!RE2::FullMatch(key, registry_key, &scope)) continue;
    const auto address = survey.address(setting);
    if (!address) continue;
    auto login = npm_login(settings, *address);
    // Older versions take a login that names no host. It is for the registry that is named beside it.
    const auto bare = npm_login_at(settings, "");
    const auto file_of = [](const UserSetting& one) { return one.origin.starts_with('/') ? one.origin : ""; };
    if (login.value.empty() && scope.empty() && file_of(bare) == file_of(setting)) login = bare;
    survey.admit(*address, {login.value, first_filled({login.origin, setting.origin})});
    registries[scope] = *address;
  }
  survey.trust(setting_at(settings, "cafile"));
  return registries;
}

}  // namespace sandbox::environment

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"
#include "project/environment/mirrors/netrc.hpp"

namespace sandbox::environment {
namespace {

UserSettings read_go_settings(MirrorSurvey& survey) {
  static const RE2 entry(R"((\w+)=(.*))", RE2::Latin1);
  const auto path = first_filled({survey.variable("GOENV"), survey.in_user_config("go/env")});
  const auto text = path == "off" ? "" : survey.read(path).value_or("");
  UserSettings settings;
  for (const auto line : split(text, '\n')) {
    if (std::string name, value; RE2::FullMatch(trim(line), entry, &name, &value))
      settings[name] = {value, path};
  }
  for (const char* name : {"GOPROXY", "GOSUMDB", "GOAUTH", "GOPRIVATE", "GONOPROXY", "GONOSUMDB"}) {
    if (const auto value = survey.variable(name); !value.empty()) settings[name] = {value, name};
  }
  return settings;
}

/// Gives the URL without its login, or nothing if it is unusable.
std::string admit_go_server(MirrorSurvey& survey, UserSetting url, bool uses_netrc) {
  if (url.value.find(":/") == std::string::npos) url.value.insert(0, "https://");
  const auto address = survey.address(url);
  if (!address) return "";
  const auto& registry = address->registry;
  // Go itself sends nothing from netrc without TLS.
  const bool wants_netrc = uses_netrc && registry.uses_tls && registry.authorization.empty();
  survey.admit(*address,
               wants_netrc ? netrc_login(survey, registry.place) : UserSetting{.origin = url.origin});
  return address->url;
}

std::string admit_go_proxies(MirrorSurvey& survey, const UserSetting& list, bool uses_netrc) {
  static const RE2 entry(R"(([^,|]+)([,|]?))", RE2::Latin1);
  re2::StringPiece rest(list.value);
  std::string kept;
  std::string last_separator;
  for (std::string written, separator; RE2::FindAndConsume(&rest, entry, &written, &separator);) {
    std::string proxy(trim(written));
    // Go looks no further than either of these.
    if (proxy == "direct" || proxy == "off") return kept.append(last_separator).append(proxy);
    if (!proxy.empty()) proxy = admit_go_server(survey, {proxy, list.origin}, uses_netrc);
    if (proxy.empty()) continue;
    kept += last_separator + proxy;
    last_separator = separator;
  }
  return kept;
}

/// The setting is `off`, or `NAME[+KEY] [URL]` with a key that is public.
std::string admit_go_checksums(MirrorSurvey& survey, const UserSetting& setting, bool uses_netrc) {
  static const RE2 form(R"((([\w.:/-]+)(\+[\w+/=]+)?)(?: +(\S+))?)");
  std::string identity;
  std::string name;
  std::string key;
  std::string url;
  if (!RE2::FullMatch(setting.value, form, &identity, &name, &key, &url)) {
    if (!setting.value.empty()) survey.warn(setting.origin, "GOSUMDB is not a name, a key and a URL");
    return "";
  }
  // With no key and no URL it is Go's own database, or none.
  if (key.empty() && url.empty()) return identity;
  const auto clean = admit_go_server(survey, {first_filled({url, name}), setting.origin}, uses_netrc);
  return url.empty() || clean.empty() ? identity : identity + " " + clean;
}

}  // namespace

void survey_go(MirrorSurvey& survey) {
  static const RE2 patterns(R"([\w.,:/*?~^\[\]\\ +-]*)");
  const auto settings = read_go_settings(survey);
  const auto methods = setting_at(settings, "GOAUTH").value;
  const bool uses_netrc = methods.empty() || methods.find("netrc") != std::string::npos;
  survey.set("GOPROXY", admit_go_proxies(survey, setting_at(settings, "GOPROXY"), uses_netrc));
  survey.set("GOSUMDB", admit_go_checksums(survey, setting_at(settings, "GOSUMDB"), uses_netrc));
  // These keep the names of private modules from public servers.
  for (const std::string name : {"GOPRIVATE", "GONOPROXY", "GONOSUMDB"}) {
    const auto setting = setting_at(settings, name);
    if (RE2::FullMatch(setting.value, patterns)) {
      survey.set(name, setting.value);
    } else {
      survey.warn(setting.origin, name + " is not one line of patterns for module paths");
    }
  }
}

}  // namespace sandbox::environment

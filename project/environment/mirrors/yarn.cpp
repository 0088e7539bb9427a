#include "core/base/base64.hpp"
#include "project/environment/mirrors/node.hpp"

namespace sandbox::environment {
namespace {

std::string yarn_login_in(const MirrorSurvey& survey, const Json& section) {
  const auto token = survey.expand(text_at(section, "/npmAuthToken"));
  const auto pair = survey.expand(text_at(section, "/npmAuthIdent"));
  if (!token.empty() || pair.empty()) return bearer_login(token);
  return "Basic " + (pair.find(':') == std::string::npos ? pair : to_base64(pair, Base64::standard));
}

/// An entry of `npmRegistries` only holds a login, such as the one for publishing, and names no registry.
std::string listed_yarn_login(const MirrorSurvey& survey, const Json& file, const RegistryAddress& address) {
  const std::string scheme = address.registry.uses_tls ? "https:" : "http:";
  for (const auto& key : keys_at(file, "/npmRegistries")) {
    const auto place = parse_registry_address((key.starts_with("//") ? scheme : "") + key);
    if (place && place->covers(address) && address.covers(*place)) {
      return yarn_login_in(survey, file["npmRegistries"][key]);
    }
  }
  return "";
}

}  // namespace

NodeRegistries read_yarn_registries(MirrorSurvey& survey) {
  const auto path = survey.in_home(".yarnrc.yml");
  auto file = survey.read(path, parse_yaml);
  if (!file.is_object()) file = Json::object();
  auto origin = path;
  for (const auto& [name, key] : {std::pair{"YARN_NPM_AUTH_TOKEN", "npmAuthToken"},
                                  {"YARN_NPM_AUTH_IDENT", "npmAuthIdent"},
                                  {"YARN_HTTPS_CA_FILE_PATH", "httpsCaFilePath"},
                                  {"YARN_NPM_REGISTRY_SERVER", "npmRegistryServer"}}) {
    if (survey.variable(name).empty()) continue;
    file[key] = survey.variable(name);
    origin = path + " or a YARN_ variable";
  }
  const auto setting_in = [&](const Json& section, const char* pointer) {
    return UserSetting{survey.expand(text_at(section, pointer)), origin};
  };

  NodeRegistries registries;
  const auto general = survey.address(setting_in(file, "/npmRegistryServer"));
  const auto add = [&](const std::string& scope, const RegistryAddress& address,
                       const std::string& own_login) {
    const bool is_general = general && general->registry.place.text() == address.registry.place.text();
    survey.admit(address, {first_filled({own_login, listed_yarn_login(survey, file, address),
                                         is_general ? yarn_login_in(survey, file) : ""}),
                           origin});
    registries[scope] = address;
  };
  if (general) add("", *general, "");
  for (const auto& scope : keys_at(file, "/npmScopes")) {
    const auto& section = file["npmScopes"][scope];
    if (const auto address = survey.address(setting_in(section, "/npmRegistryServer"))) {
      add(scope, *address, yarn_login_in(survey, section));
    }
  }
  for (const char* pointer : {"/httpsCaFilePath", "/caFilePath"}) survey.trust(setting_in(file, pointer));
  return registries;
}

}  // namespace sandbox::environment

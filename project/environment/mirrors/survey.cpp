#include "project/environment/mirrors/survey.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/backend/own_machine.hpp"
#include "core/base/base64.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "core/model/job.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox::environment {
namespace {

constexpr const char* kAddSettings = R"sh(add_settings() {
  case $(cat "$1" 2>/dev/null) in *"$3"*) return 0 ;; esac
  if grep -qsE -e "$2" "$1"; then mv -f "$1" "$1.orig"; fi
  mkdir -p "${1%/*}"
  printf '\n%s\n' "$3" >>"$1"
}
)sh";

bool has_control_character(const std::string& text) {
  static const RE2 control(R"([\x00-\x1f\x7f])", RE2::Latin1);
  return RE2::PartialMatch(text, control);
}

void add_if_new(Strings& texts, const std::string& text) {
  if (std::ranges::find(texts, text) == texts.end()) texts.push_back(text);
}

}  // namespace

UserSetting setting_at(const UserSettings& settings, const std::string& key) {
  const auto found = settings.find(key);
  return found == settings.end() ? UserSetting{} : found->second;
}

std::string first_filled(const Strings& texts) {
  const auto found = std::ranges::find_if_not(texts, &std::string::empty);
  return found == texts.end() ? "" : *found;
}

Strings words_in(std::string_view text) {
  static const RE2 form(R"((\S+))", RE2::Latin1);
  re2::StringPiece rest(text.data(), text.size());
  Strings words;
  for (std::string word; RE2::FindAndConsume(&rest, form, &word);) words.push_back(word);
  return words;
}

MirrorSurvey::MirrorSurvey(const Settings& settings, std::string system_root)
    : settings_(settings), system_root_(std::move(system_root)) {}

std::string MirrorSurvey::variable(const std::string& name) const {
  return sandbox::variable(settings_, name);
}

std::string MirrorSurvey::expand(const std::string& text, const std::string& prefix) const {
  static const RE2 next(R"((?s)(.*?)(\$\{([\w.]+)(\?|:?-)?([^{}]*)\}))", RE2::Latin1);
  re2::StringPiece rest(text);
  std::string expanded;
  for (std::string before, whole, name, sign, fallback;
       RE2::Consume(&rest, next, &before, &whole, &name, &sign, &fallback);) {
    const auto value = name.starts_with(prefix) ? variable(name.substr(prefix.size())) : "";
    expanded += before + first_filled({value, sign.empty() ? whole : fallback});
  }
  return expanded + std::string(rest);
}

std::string MirrorSurvey::in_home(const std::string& name) const {
  return settings_.home.empty() ? "" : join_path(settings_.home, name);
}

std::string MirrorSurvey::in_user_config(const std::string& name) const {
  const auto folder = variable("XDG_CONFIG_HOME");
  return folder.starts_with('/') ? join_path(folder, name) : in_home(".config/" + name);
}

Strings MirrorSurvey::in_system_configs(const std::string& name) const {
  const auto folders = first_filled({variable("XDG_CONFIG_DIRS"), in_system("/etc/xdg")});
  Strings paths;
  for (const auto folder : split(folders, ':')) {
    if (folder.starts_with('/')) paths.push_back(join_path(folder, name));
  }
  return paths;
}

std::optional<std::string> MirrorSurvey::absolute(const std::string& path, const std::string& origin) {
  if (path.empty()) return {};
  // The server often runs in a project's folder, so a relative path could be a file of that project.
  auto whole = expand_home(path, settings_.home);
  if (whole.starts_with('/') && !has_control_character(whole)) return whole;
  warn(origin, "a file must be named by its absolute path");
  return {};
}

std::optional<std::string> MirrorSurvey::read(const std::string& path) try {
  const auto whole = absolute(path, path);
  const auto bytes = whole ? read_config_file(*whole) : std::nullopt;
  if (!bytes) return {};
  if (bytes->find('\0') != std::string::npos) throw ConfigError(path, "it is not text in UTF-8");
  return plain_text(*bytes);
} catch (const ConfigError& error) {
  add_if_new(found_.warnings, printable(error.what()) + ", so sandboxes do without its registries.");
  return {};
}

Json MirrorSurvey::read(const std::string& path, Json (*parse)(const std::string&, std::string_view)) try {
  const auto text = read(path);
  return text ? parse(path, *text) : Json();
} catch (const BadDocument& error) {
  add_if_new(found_.warnings, std::string(error.what()) + ", so sandboxes do without its registries.");
  return {};
}

bool MirrorSurvey::holds_secret_variable(const std::string& text) const {
  // Fewer than `looks_like_credential` takes: a path may well hold the value of AWS_PROFILE.
  static const RE2 secret_name("(?i)TOKEN|SECRET|PASSW|API_?KEY", RE2::Latin1);
  // A shorter value could be there by chance.
  constexpr std::size_t kShortestSecret = 12;
  return std::ranges::any_of(variables(), [&](const auto& entry) {
    const auto value = trim(entry.second);
    return value.size() >= kShortestSecret && text.find(value) != std::string::npos &&
           RE2::PartialMatch(entry.first, secret_name);
  });
}

std::optional<RegistryAddress> MirrorSurvey::address(const UserSetting& setting) {
  if (setting.value.empty()) return {};
  auto parsed = parse_registry_address(setting.value);
  if (setting.value.find("${") != std::string::npos) {
    warn(setting.origin, "a registry's URL needs a variable that the server was not given");
  } else if (!parsed || has_control_character(setting.value)) {
    warn(setting.origin, "a registry must be an http or https URL on one line, with no query");
  } else if (holds_secret_variable(url_decode(parsed->registry.path))) {
    warn(setting.origin, "a registry's URL has a token in its path, where a sandbox could read it");
  } else {
    return parsed;
  }
  return {};
}

void MirrorSurvey::admit(const RegistryAddress& address, const UserSetting& login) {
  auto registry = address.registry;
  if (registry.authorization.empty()) registry.authorization = login.value;
  const auto& header = registry.authorization;
  const auto plain = header.starts_with("Basic ") ? from_base64(header.substr(6)).value_or(header) : header;
  if (has_control_character(header + plain)) {
    warn(login.origin, "a login has a line break or another control character");
    registry.authorization.clear();
  } else if (static const RE2 unset(R"(\$\{[\w.]+\})", RE2::Latin1); RE2::PartialMatch(plain, unset)) {
    warn(login.origin, "a login needs a variable that the server was not given");
    registry.authorization.clear();
  }
  const auto same = std::ranges::find_if(found_.registries, [&](const PackageRegistry& other) {
    return other.place.text() == registry.place.text() && other.uses_tls == registry.uses_tls &&
           other.path == registry.path;
  });
  if (same == found_.registries.end()) {
    found_.registries.push_back(registry);
  } else if (same->authorization.empty()) {
    *same = registry;
  }
}

void MirrorSurvey::trust(const UserSetting& file) {
  if (const auto path = absolute(file.value, file.origin)) add_if_new(found_.authority_files, *path);
}

void MirrorSurvey::set(const std::string& name, const std::string& value) {
  if (!value.empty()) add_if_new(found_.variables, name + "=" + literal_value(value));
}

void MirrorSurvey::write(const std::string& path, const std::string& clash, const std::string& text) {
  if (text.empty()) return;
  if (found_.script.empty()) found_.script = kAddSettings;
  found_.script += fmt::format("add_settings \"{}\" {}\n", path, quote_command({clash, to_utf8(trim(text))}));
}

void MirrorSurvey::warn(const std::string& origin, const std::string& fault) {
  add_if_new(found_.warnings, fmt::format("{}: {}, so sandboxes do without it.", printable(origin), fault));
}

}  // namespace sandbox::environment

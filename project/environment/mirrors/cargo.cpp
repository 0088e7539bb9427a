#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"

namespace sandbox::environment {
namespace {

struct CargoFile {
  std::string path;
  Json content;
};

/// Cargo prefers the older name, which has no ending.
CargoFile read_cargo_file(MirrorSurvey& survey, const std::string& name) {
  const auto home = first_filled({survey.variable("CARGO_HOME"), survey.in_home(".cargo")});
  if (home.empty()) return {};
  const auto path = home + "/" + name;
  if (auto content = survey.read(path, parse_toml); !content.is_null()) return {path, std::move(content)};
  return {path + ".toml", survey.read(path + ".toml", parse_toml)};
}

std::string cargo_variable(const std::string& registry, const std::string& key) {
  auto name = to_upper("CARGO_REGISTRIES_" + registry + "_" + key);
  std::ranges::replace(name, '-', '_');
  return name;
}

bool is_cargo_name(const std::string& name) {
  static const RE2 form(R"([A-Za-z_][\w-]*)");
  return RE2::FullMatch(name, form);
}

class CargoSettings {
 public:
  explicit CargoSettings(MirrorSurvey& survey)
      : survey_(survey), config_(read_cargo_file(survey, "config")) {}

  void pass_on() {
    for (const auto& name : registry_names()) pass_on_registry(name);
    for (const auto& name : keys_at(config_.content, "/source")) pass_on_replacement(name);
    std::string tables;
    for (const auto& [name, lines] : sources_)
      tables += fmt::format("[source.{}]\n{}", Json(name).dump(), lines);
    survey_.write("${CARGO_HOME:-$HOME/.cargo}/config.toml", R"(^ *\[?source[].])", tables);
    survey_.trust(
        {first_filled({survey_.variable("CARGO_HTTP_CAINFO"), text_at(config_.content, "/http/cainfo")}),
         config_.path});
  }

 private:
  std::set<std::string> registry_names() const {
    static const RE2 index_variable(R"(CARGO_REGISTRIES_(\w+)_INDEX)");
    std::set<std::string> names;
    std::set<std::string> variables;
    for (const auto& name : keys_at(config_.content, "/registries")) {
      if (!is_cargo_name(name)) continue;
      names.insert(name);
      variables.insert(cargo_variable(name, "index"));
    }
    for (const auto& [variable, value] : survey_.variables()) {
      std::string name;
      if (RE2::FullMatch(variable, index_variable, &name) && !variables.contains(variable)) {
        names.insert(to_lower(name));
      }
    }
    return names;
  }

  UserSetting registry_setting(const CargoFile& file, const std::string& name, const std::string& key) const {
    const auto variable = cargo_variable(name, key);
    if (const auto value = survey_.variable(variable); !value.empty()) return {value, variable};
    return {text_at(file.content, fmt::format("/registries/{}/{}", name, key)), file.path};
  }

  /// Its `url` keeps the mark of the sparse protocol.
  std::optional<RegistryAddress> index_address(UserSetting index) {
    const std::string mark = index.value.starts_with("sparse+") ? "sparse+" : "";
    index.value.erase(0, mark.size());
    auto address = survey_.address(index);
    if (address) address->url.insert(0, mark);
    return address;
  }

  void pass_on_registry(const std::string& name) {
    const auto address = index_address(registry_setting(config_, name, "index"));
    if (!address) return;
    auto token = registry_setting(read_cargo_file(survey_, "credentials"), name, "token");
    if (token.value.empty()) token = registry_setting(config_, name, "token");
    survey_.admit(*address, token);
    survey_.set(cargo_variable(name, "index"), address->url);
    registries_.insert(cargo_variable(name, "index"));
    if (token.value.empty() && address->registry.authorization.empty()) return;
    // Cargo asks nothing of a private registry until it has some token. The server puts in the real one.
    survey_.set(cargo_variable(name, "token"), "added-by-the-server");
    survey_.set(cargo_variable(name, "credential-provider"), "cargo:token");
  }

  std::string source_text(const std::string& name, const std::string& key) const {
    return text_at(config_.content, (Json::json_pointer("/source") / name / key).to_string());
  }

  /// The source that a chain of replacements ends at. Empty if it is a loop.
  std::string last_replacement(std::string name) const {
    for (std::set<std::string> seen; seen.insert(name).second;) {
      const auto next = source_text(name, "replace-with");
      if (next.empty()) return name;
      name = next;
    }
    return "";
  }

  void pass_on_replacement(const std::string& name) {
    const auto last = last_replacement(name);
    if (last == name || last == "crates-io") return;
    const auto replaced = index_address({source_text(name, "registry"), config_.path});
    if (!replaced && name != "crates-io") return;
    if (const auto mirror = index_address({source_text(last, "registry"), config_.path})) {
      survey_.admit(*mirror, {.origin = config_.path});
      sources_[last] = fmt::format("registry = \"{}\"\n", mirror->url);
    } else if (!registries_.contains(cargo_variable(last, "index"))) {
      survey_.warn(config_.path, "a source is replaced with something other than a registry on a network");
      return;
    }
    sources_[name] = (replaced ? fmt::format("registry = \"{}\"\n", replaced->url) : "") +
                     fmt::format("replace-with = {}\n", Json(last).dump());
  }

  MirrorSurvey& survey_;
  CargoFile config_;
  /// The variables of those that were passed on.
  std::set<std::string> registries_;
  /// The lines of each source's table. No variable can replace a source.
  std::map<std::string, std::string> sources_;
};

}  // namespace

void survey_cargo(MirrorSurvey& survey) { CargoSettings(survey).pass_on(); }

}  // namespace sandbox::environment

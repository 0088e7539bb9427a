#include "backends/kubernetes/kubeconfig.hpp"

#include <filesystem>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "core/backend/own_machine.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::kubernetes {
namespace {

namespace fs = std::filesystem;

/// Every scalar becomes text. Aliases can make a small file endless, so `budget` counts the nodes.
Json to_json(const YAML::Node& node, int depth, int& budget) {  // NOLINT(misc-no-recursion)
  constexpr int kMaxDepth = 32;
  if (depth > kMaxDepth || --budget < 0) throw YAML::Exception(node.Mark(), "");
  if (node.IsScalar()) return to_utf8(node.Scalar());
  Json json;
  for (const auto& item : node) {
    if (node.IsSequence()) json.push_back(to_json(item, depth + 1, budget));
    if (node.IsMap()) json[to_utf8(item.first.Scalar())] = to_json(item.second, depth + 1, budget);
  }
  return json;
}

Json parse_yaml(const std::string& text, const std::string& path) try {
  int budget = 200'000;
  auto json = to_json(YAML::Load(text), 0, budget);
  if (!json.is_object() && !json.is_null()) throw ConfigError(path, "it is no kubeconfig");
  return json;
} catch (const YAML::Exception& error) {
  // The library's own words may quote a secret.
  throw ConfigError(path, fmt::format("it is not valid YAML at line {}", error.mark.line + 1));
}

void anchor_paths(Json& entry, const fs::path& folder) {
  for (const char* place :
       {"/certificate-authority", "/client-certificate", "/client-key", "/tokenFile", "/exec/command"}) {
    const auto path = text_at(entry, place);
    const bool is_on_path = std::string_view(place) == "/exec/command" && path.find('/') == std::string::npos;
    if (!path.empty() && !is_on_path) entry[Json::json_pointer(place)] = (folder / path).string();
  }
}

class MergedFiles {
 public:
  /// The first file to set anything wins.
  void add(const std::string& path, const Json& file) try {
    if (current_context_.empty()) current_context_ = text_at(file, "/current-context");
    for (const std::string kind : {"cluster", "user", "context"}) {
      for (const auto& named : list_at(file, "/" + kind + "s")) {
        auto entry = field(named, "/" + kind, Json::object());
        anchor_paths(entry, fs::path(path).parent_path());
        entries_[kind].emplace(text_at(named, "/name"), std::move(entry));
      }
    }
  } catch (const UnexpectedValue& error) {
    throw ConfigError(path, "it has " + error.reason);
  }

  Kubeconfig choose(const std::optional<std::string>& wanted, const std::string& paths) {
    const auto find = [&](const std::string& kind, const std::string& name) {
      const auto& entries = entries_[kind];
      if (entries.contains(name)) return entries.at(name);
      Strings names;
      for (const auto& [other, unused] : entries) names.push_back(abbreviate(other, 80));
      throw ConfigError(
          paths, fmt::format("{}; it has {}",
                             name.empty() ? "it chooses no " + kind
                                          : fmt::format("it has no {} '{}'", kind, abbreviate(name, 200)),
                             names.empty() ? "none" : some_of(names)));
    };
    const auto name = wanted.value_or(current_context_);
    const auto context = find("context", name);
    const auto user = text_at(context, "/user");
    return {.context = name,
            .name_space = text_at(context, "/namespace"),
            .cluster = find("cluster", text_at(context, "/cluster")),
            .user = user.empty() ? Json::object() : find("user", user)};
  }

 private:
  std::string current_context_;
  std::map<std::string, std::map<std::string, Json>> entries_;
};

}  // namespace

Kubeconfig read_kubeconfig(const Settings& settings, const std::optional<std::string>& context) {
  auto paths = variable(settings, "KUBECONFIG");
  if (paths.empty()) paths = join_path(settings.home, ".kube/config");
  MergedFiles merged;
  bool has_any = false;
  for (const auto listed : split(paths, ':')) {
    if (listed.empty()) continue;
    std::error_code ignored;
    const auto path = fs::absolute(expand_home(listed, settings.home), ignored).string();
    const auto text = read_config_file(path);
    if (text) merged.add(path, parse_yaml(*text, path));
    has_any |= text.has_value();
  }
  if (!has_any) throw ConfigError(paths, "there is no such file, and the server is not in a pod");
  return merged.choose(context, paths);
}

}  // namespace sandbox::kubernetes

#include "project/environment/mirrors/maven.hpp"

#include <algorithm>
#include <list>
#include <set>

#include <pugixml.hpp>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"

namespace sandbox::environment {
namespace {

bool stands_in_for(const MavenMirror& mirror, const MavenRepository& repository) {
  const auto& registry = repository.address.registry;
  const bool is_external = registry.place.host != "localhost" && registry.place.host != "127.0.0.1";
  bool matches = false;
  for (const auto& pattern : mirror.of) {
    if (pattern == repository.id || pattern == "!" + repository.id) return pattern == repository.id;
    matches = matches || pattern == "*" || (is_external && pattern == "external:*") ||
              (is_external && !registry.uses_tls && pattern == "external:http:*");
  }
  return matches;
}

/// The user's `settings.xml` over that of the installation.
class MavenSettings {
 public:
  explicit MavenSettings(MirrorSurvey& survey) : survey_(survey) {
    const auto home = first_filled({survey.variable("MAVEN_HOME"), survey.variable("M2_HOME")});
    load(survey.in_home(".m2/settings.xml"));
    load(home.empty() ? survey.in_system("/etc/maven/settings.xml") : home + "/conf/settings.xml");
  }

  void pass_on() {
    read_mirrors();
    point_gradle(survey_, mirrors_);
    read_repositories();
    for (const auto& repository : repositories_) {
      const auto is_mirror = [&](const MavenMirror& mirror) { return stands_in_for(mirror, repository); };
      if (std::ranges::any_of(mirrors_, is_mirror)) continue;
      survey_.admit(repository.address, login_of(repository.id));
      // Maven blocks a repository without TLS, unless a mirror names it.
      if (!repository.address.registry.uses_tls) {
        mirrors_.push_back({repository.id, repository.address, {repository.id}});
      }
    }
    point_maven(survey_, mirrors_, repositories_);
  }

 private:
  struct File {
    std::string path;
    pugi::xml_document document;
  };
  struct Entry {
    pugi::xml_node node;
    std::string origin;
  };

  void load(const std::string& path) {
    const auto text = survey_.read(path);
    if (!text) return;
    auto& file = files_.emplace_back();
    file.path = path;
    if (file.document.load_buffer(text->data(), text->size()) && file.document.child("settings")) return;
    survey_.warn(path, "it is not XML with <settings> at its root");
    files_.pop_back();
  }

  std::string text_of(pugi::xml_node node, const char* path = "") const {
    return survey_.expand(std::string(trim(node.first_element_by_path(path).child_value())), "env.");
  }

  /// Of entries with one id, the first counts.
  std::vector<Entry> entries(const char* list, const char* item) const {
    std::vector<Entry> found;
    std::set<std::string> ids;
    for (const auto& file : files_) {
      for (const auto node : file.document.child("settings").child(list).children(item)) {
        const auto id = text_of(node, "id");
        if (id.empty() || ids.insert(id).second) found.push_back({node, file.path});
      }
    }
    return found;
  }

  UserSetting login_of(const std::string& id) {
    static const RE2 encrypted(R"((?:^|[^\\$])\{.*[^\\]\})", RE2::Latin1);
    for (const auto& [server, origin] : entries("servers", "server")) {
      if (text_of(server, "id") != id) continue;
      for (const auto header : server.child("configuration").child("httpHeaders").children()) {
        if (to_lower(text_of(header, "name")) == "authorization") return {text_of(header, "value"), origin};
      }
      const auto password = text_of(server, "password");
      if (!RE2::PartialMatch(password, encrypted))
        return {basic_login(text_of(server, "username"), password), origin};
      survey_.warn(origin,
                   "a password is encrypted, and only a plain one or one from a variable can be read");
    }
    return {.origin = files_.front().path};
  }

  void read_mirrors() {
    for (const auto& [node, origin] : entries("mirrors", "mirror")) {
      if (text_of(node, "blocked") == "true") continue;
      const auto address = survey_.address({text_of(node, "url"), origin});
      if (!address) continue;
      MavenMirror mirror{first_filled({text_of(node, "id"), "default"}), *address};
      const auto patterns = text_of(node, "mirrorOf");
      for (const auto pattern : split(patterns, ',')) mirror.of.emplace_back(trim(pattern));
      survey_.admit(*address, login_of(mirror.id));
      mirrors_.push_back(mirror);
    }
  }

  void read_repositories() {
    std::set<std::string> active;
    for (const auto& entry : entries("activeProfiles", "activeProfile")) active.insert(text_of(entry.node));
    for (const auto& [profile, origin] : entries("profiles", "profile")) {
      if (!active.contains(text_of(profile, "id")) &&
          text_of(profile, "activation/activeByDefault") != "true") {
        continue;
      }
      for (const auto node : profile.child("repositories").children("repository")) add(node, origin, false);
      for (const auto node : profile.child("pluginRepositories").children("pluginRepository"))
        add(node, origin, true);
    }
  }

  void add(pugi::xml_node node, const std::string& origin, bool is_for_plugins) {
    const auto address = survey_.address({text_of(node, "url"), origin});
    if (!address) return;
    const auto id = text_of(node, "id");
    std::erase_if(repositories_, [&](const MavenRepository& earlier) {
      return earlier.id == id && earlier.is_for_plugins == is_for_plugins;
    });
    repositories_.push_back({.id = id,
                             .address = *address,
                             .is_for_plugins = is_for_plugins,
                             .has_releases = text_of(node, "releases/enabled") != "false",
                             .has_snapshots = text_of(node, "snapshots/enabled") != "false"});
  }

  MirrorSurvey& survey_;
  std::list<File> files_;
  std::vector<MavenMirror> mirrors_;
  std::vector<MavenRepository> repositories_;
};

}  // namespace

void survey_maven(MirrorSurvey& survey) { MavenSettings(survey).pass_on(); }

}  // namespace sandbox::environment

#include <sstream>

#include <fmt/format.h>
#include <pugixml.hpp>

#include "core/base/text.hpp"
#include "core/base/url.hpp"
#include "project/environment/mirrors/maven.hpp"

namespace sandbox::environment {
namespace {

/// Follows the line that sets `mirrors`. Gradle's name for Maven's `central` is `MavenRepo`.
constexpr const char* kGradleMirrors = R"groovy(
def mirrorOf = { String id, URI url ->
  def external = !(url.host in ['localhost', '127.0.0.1'])
  def wildcards = ['*'] + (external ? ['external:*', "external:${url.scheme}:*".toString()] : [])
  def found = mirrors.find { it.of == [id] } ?: mirrors.find {
    !it.of.contains('!' + id) && it.of.any { pattern -> pattern == id || pattern in wildcards }
  }
  found?.url
}
def point = { repository, String url ->
  repository.url = url
  if (url.startsWith('http:') && repository.hasProperty('allowInsecureProtocol')) {
    repository.allowInsecureProtocol = true
  }
}
// Maven knows nothing of the portal for plugins, so that stays, behind the mirror.
def isPortal = { it.name.startsWith('Gradle Central Plugin Repository') }
def redirect = { repositories ->
  repositories.withType(MavenArtifactRepository).all { repository ->
    if (!(repository.url?.scheme in ['http', 'https']) || isPortal(repository)) return
    if (mirrors.any { it.url == repository.url.toString() }) return
    def url = mirrorOf(repository.name ==~ /MavenRepo\d*/ ? 'central' : repository.name, repository.url)
    if (url) point(repository, url)
  }
}
if (gradle.respondsTo('beforeSettings')) {
  gradle.beforeSettings { settings ->
    redirect(settings.buildscript.repositories)
    redirect(settings.pluginManagement.repositories)
    if (settings.hasProperty('dependencyResolutionManagement')) {
      redirect(settings.dependencyResolutionManagement.repositories)
    }
  }
}
gradle.settingsEvaluated { settings ->
  def repositories = settings.pluginManagement.repositories
  def url = mirrorOf('central', new URI('https://central.invalid'))
  if (!url) return
  if (repositories.isEmpty()) repositories.gradlePluginPortal()
  def portal = repositories.findIndexOf(isPortal)
  if (portal < 0) return
  def later = repositories.toList().drop(portal)
  later.each { repositories.remove(it) }
  repositories.maven { point(it, url) }
  later.each { repositories.add(it) }
}
gradle.allprojects { project ->
  redirect(project.buildscript.repositories)
  redirect(project.repositories)
}
)groovy";

void add_element(pugi::xml_node parent, const char* name, const std::string& text) {
  parent.append_child(name).text().set(text.c_str());
}

}  // namespace

void point_maven(MirrorSurvey& survey, const std::vector<MavenMirror>& mirrors,
                 const std::vector<MavenRepository>& repositories) {
  if (mirrors.empty() && repositories.empty()) return;
  pugi::xml_document document;
  auto settings = document.append_child("settings");
  auto mirror_list = settings.append_child("mirrors");
  for (const auto& mirror : mirrors) {
    const auto node = mirror_list.append_child("mirror");
    add_element(node, "id", mirror.id);
    add_element(node, "url", mirror.address.url);
    add_element(node, "mirrorOf", join(mirror.of, ","));
  }
  auto profile = settings.append_child("profiles").append_child("profile");
  add_element(profile, "id", "sandbox-mcp");
  add_element(settings.append_child("activeProfiles"), "activeProfile", "sandbox-mcp");
  auto libraries = profile.append_child("repositories");
  auto plugins = profile.append_child("pluginRepositories");
  for (const auto& repository : repositories) {
    auto node = repository.is_for_plugins ? plugins.append_child("pluginRepository")
                                          : libraries.append_child("repository");
    add_element(node, "id", repository.id);
    add_element(node, "url", repository.address.url);
    add_element(node.append_child("releases"), "enabled", fmt::to_string(repository.has_releases));
    add_element(node.append_child("snapshots"), "enabled", fmt::to_string(repository.has_snapshots));
  }
  std::ostringstream text;
  document.save(text, "  ", pugi::format_indent | pugi::format_no_declaration);
  survey.write("$HOME/.m2/settings.xml", "^", text.str());
  // Java takes the home from /etc/passwd, where a sandbox's user may have another, or none.
  survey.write("$HOME/.mavenrc", "-Duser.home", R"(MAVEN_OPTS="-Duser.home=$HOME $MAVEN_OPTS")");
}

void point_gradle(MirrorSurvey& survey, const std::vector<MavenMirror>& mirrors) {
  if (mirrors.empty()) return;
  Strings items;
  for (const auto& mirror : mirrors) {
    Strings patterns;
    // An id with a quote or a backslash in it then matches nothing, but stays text.
    for (const auto& pattern : mirror.of) patterns.push_back("'" + url_encode(pattern, "*!: ") + "'");
    items.push_back(fmt::format("[url: '{}', of: [{}]]", mirror.address.url, join(patterns, ", ")));
  }
  survey.write("${GRADLE_USER_HOME:-$HOME/.gradle}/init.d/sandbox-mcp-mirrors.gradle", "^",
               fmt::format("def mirrors = [{}]{}", join(items, ", "), kGradleMirrors));
}

}  // namespace sandbox::environment

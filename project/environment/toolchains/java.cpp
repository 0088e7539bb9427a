#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/java_scripts.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/versions.hpp"
#include "project/results/test_report/runner.hpp"

namespace sandbox::environment {
namespace java {
namespace {

constexpr const char* kGradleFiles = R"((?:.*/)?[^/]*\.gradle(?:\.kts)?)";

/// The texts of the elements at this XPath.
Strings pom_texts(const Folder& folder, const char* xpath) {
  if (!folder.has("pom.xml")) return {};
  const auto bytes = folder.files().bytes(folder.path_of("pom.xml"));
  pugi::xml_document pom;
  if (const auto parsed = pom.load_buffer(bytes.data(), bytes.size()); !parsed) {
    const auto before = std::string_view(bytes).substr(0, static_cast<std::size_t>(parsed.offset));
    throw BadDocument(folder.path_of("pom.xml"),
                      static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1, "it is not XML");
  }
  Strings texts;
  for (const auto& found : pom.select_nodes(xpath)) texts.emplace_back(trim(found.node().child_value()));
  return texts;
}

/// With the root, and those of every profile.
std::vector<Folder> maven_modules(const Folder& root) {
  std::vector modules{root};
  for (std::size_t index = 0; index < modules.size(); ++index) {
    for (const auto& name : pom_texts(modules[index], "//modules/module | //subprojects/subproject")) {
      const auto module = modules[index].folder(without(name, R"([^/]*\.xml$)"));
      if (module.has("pom.xml")) add_once(modules, module);
    }
  }
  return modules;
}

bool is_package(const Folder& folder) {
  return folder.has_any(R"((?:.*/)?src/.*\.(?:java|kt|groovy|scala))");
}

bool has_member(const Folder& root, const Folder& member) {
  if (member.has("pom.xml")) return std::ranges::count(maven_modules(root), member) > 0;
  const Strings settings{"settings.gradle", "settings.gradle.kts"};
  return member.first_of(settings).empty() && !root.first_of(settings).empty();
}

/// The highest of versions such as `1.8`, `17` and `[11,)`, or 0.
int highest_release(const Strings& versions) {
  int highest = 0;
  for (const auto& version : versions) {
    const auto number = capture(version, R"(^(?:[a-z]\w*-)?\D*(?:1[._])?(\d\d?)(?:\D|$))");
    if (!number.empty()) highest = std::max(highest, std::stoi(number));
  }
  return highest;
}

/// A JDK compiles for older releases too, and the plugins of a project for Java 8 often need a newer one.
int jdk_for(int release) {
  if (release == 0 || release == 7 || release == 8) return 17;
  for (const int line : {8, 11, 17, 21}) {
    if (release <= line) return line;
  }
  return std::max(release, 25);
}

int maven_jdk(const Folder& root) {
  Strings versions;
  for (const auto& module : maven_modules(root)) {
    append(
        versions,
        pom_texts(module,
                  "/project/properties/*[starts-with(name(), 'maven.compiler.') or name() = 'java.version']"
                  " | /project/build//configuration/*[name() = 'release' or name() = 'source']"
                  " | /project/build//requireJavaVersion/version"));
  }
  return jdk_for(highest_release(versions));
}

/// Those that a toolchain takes from the version catalog.
Strings catalog_jdks(const Folder& root, const std::string& scripts) {
  Strings versions;
  for (const auto& line : captures(scripts, "(.*(?:JavaLanguageVersion|jvmToolchain).*)")) {
    auto name = capture(line, R"(libs\.versions\.(\w+(?:\.\w+)*?)\.(?:get|map|asProvider)\b)");
    RE2::GlobalReplace(&name, R"(\.)", "[-_.]");
    if (!name.empty())
      append(versions, captures(root.text("gradle/libs.versions.toml"), "(?m)^" + name + R"(\s*=\s*"(\d+))"));
  }
  return versions;
}

int gradle_jdk(const Folder& root) {
  const auto settings = root.text(root.first_of({"settings.gradle", "settings.gradle.kts"}));
  std::string scripts;
  for (const auto& name : root.matching(kGradleFiles)) {
    const std::string module(parent_of(name));
    const bool is_included =
        mentions(settings, R"(["':])" + RE2::QuoteMeta(std::string(base_name(module))) + R"(["'])");
    if (is_included || !is_aside(module)) scripts += root.text(name) + "\n";
  }
  // A toolchain has to be that very version.
  const int exact =
      std::max(highest_release(captures(scripts, R"((?:JavaLanguageVersion\.of|jvmToolchain)\s*\(\s*(\S+))")),
               highest_release(catalog_jdks(root, scripts)));
  const int jdk = exact != 0
                      ? exact
                      : jdk_for(highest_release(captures(
                            scripts, R"((?:source|target)Compatibility[ =]+(?:JavaVersion\.)?(\S+))")));
  const auto gradle = capture(root.text("gradle/wrapper/gradle-wrapper.properties"), R"(gradle-(\d+\.\d+))");
  if (gradle.empty()) return jdk;
  // Each Gradle runs on only some.
  if (is_older(gradle, "5")) return 8;
  if (is_older(gradle, "7.3")) return std::min(jdk, 11);
  return is_older(gradle, "9") ? jdk : std::max(jdk, 17);
}

std::string version(const Plan& plan) {
  const auto& folder = plan.folder;
  int jdk = highest_release({find_pin(folder, {"java"}, {".java-version"}).text});
  if (jdk == 0) jdk = highest_release(captures(folder.text(".sdkmanrc"), R"((?m)^java\s*=(.*))"));
  if (jdk == 0) jdk = folder.has("pom.xml") ? maven_jdk(folder) : gradle_jdk(folder);
  // The short-lived ones before 16 have no image.
  return std::to_string(jdk == 8 || jdk > 15 ? jdk : jdk_for(jdk));
}

std::string other_image(const Folder& folder) { return folder.has("pom.xml") ? "" : "gradle:jdk{version}"; }

/// The program or its wrapper, as a test run starts it.
std::string build_program(const Folder& root, const std::string& manifest, const std::string& wrapper) {
  std::set names{manifest};
  if (root.has(wrapper)) names.insert(wrapper);
  const auto runner = detect_test_runner(
      names, [&](const std::string& name) { return root.files().bytes(root.path_of(name)); });
  return capture(runner.value().command, R"(^(\w+(?: \./\w+)?))");
}

/// A build's plugins are other people's code, so nothing here counts as the package manager alone. They may
/// need files that are not manifests, so the build runs again with the source.
void add_builds(const Plan& plan, const std::string& command, const std::string& before_source,
                const std::string& with_source) {
  const auto in_copy = [&](const std::string& script) {
    return fmt::format(kInCopy, kMakeScratch, quoted_word(plan.wish.workspace),
                       quoted_word("./" + plan.folder.path()), script);
  };
  plan.add({.command = command,
            .script = in_copy(before_source),
            .stage = Stage::install,
            .access = Access::open});
  plan.add({.command = command, .script = in_copy(with_source)});
}

void plan_maven(const Plan& plan) {
  const auto& root = plan.folder;
  std::string probes;
  for (const auto& module : maven_modules(root)) {
    for (const auto& folder : module.upwards()) plan.keep(folder.path_of("pom.xml"));
    for (const auto& parent : pom_texts(module, "/project/parent/relativePath")) {
      plan.keep(module.path_of(parent.ends_with(".xml") ? parent : join_path(parent, "pom.xml")));
    }
    probes += " " + quoted_word("./" + root.name_of(module.path()));
  }
  plan.keep_matching(R"(mvnw|\.mvn/.*)");
  const auto maven = build_program(root, "pom.xml", "mvnw");
  // The official image sets it to a folder, which older wrappers pass on as an argument.
  if (root.has("mvnw")) plan.set("MAVEN_CONFIG=");
  if (maven == "mvn" && !plan.has_official_image()) plan.require("command -v mvn", {"maven"});
  const auto build = fmt::format(kMavenBuild, maven);
  add_builds(plan, maven + " -B test-compile", fmt::format(kMavenProbes, probes) + build, build);
}

void plan_gradle(const Plan& plan) {
  const auto& root = plan.folder;
  plan.keep_matching(
      fmt::format(R"({}|(?:.*/)?gradle\.(?:properties|lockfile)|gradlew|(?:gradle|buildSrc|build-logic)/.*)",
                  kGradleFiles));
  // The official image keeps the usual one on a volume, which no snapshot holds.
  plan.set("GRADLE_USER_HOME=" + in_environment("gradle"));
  const auto gradle = build_program(root, "build.gradle", "gradlew");
  if (gradle == "gradle" && !plan.has_official_image()) plan.require("command -v gradle", {"gradle"});
  const auto build = fmt::format(kGradleBuild, kGradleResolver, gradle);
  add_builds(plan, gradle + " testClasses", build, build);
}

void plan(Plan& plan) { plan.folder.has("pom.xml") ? plan_maven(plan) : plan_gradle(plan); }

}  // namespace
}  // namespace java

ToolchainKind java_toolchain() {
  return {.name = "java",
          .image = "maven:3-eclipse-temurin-{version}",
          .default_version = "17",
          .manifests = R"(pom\.xml|(?:build|settings)\.gradle(?:\.kts)?)",
          .frameworks = "maven|gradle",
          .probe = "command -v javac",
          .packages = {"default-jdk-headless"},
          // Gradle's image has no Maven, and a pattern may match nothing.
          .copy = {{"/opt", "/usr/share/[m]aven"}, {"PATH={}/java/openjdk/bin:{}/bin:{}/gradle/bin:${PATH}"}},
          .is_package = java::is_package,
          .has_member = java::has_member,
          .version = java::version,
          .plan = java::plan,
          .discovery = java::kDiscovery,
          .other_image = java::other_image};
}

}  // namespace sandbox::environment

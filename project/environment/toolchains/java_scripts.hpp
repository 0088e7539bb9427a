#pragma once

// The shell text with which Maven and Gradle are made to download all that a test run needs. Neither has a
// command for that, so each runs a build. It fails the step only if a download failed, since any other fault
// may be what the agent has come to mend.
namespace sandbox::environment::java {

/// Takes `kMakeScratch`, the workspace, a folder in it, and a script. No class or report is left in the
/// workspace.
inline constexpr const char* kInCopy = R"sh({}cp -R {} "$scratch/copy"
cd "$scratch/copy"
cd {}
{})sh";

/// Takes the modules' folders. Surefire fetches its provider only once it has found a test class.
inline constexpr const char* kMavenProbes = R"sh(for module in{}; do
  mkdir -p "$module/src/test/java"
  echo 'public class ProbeTest {{}}' >"$module/src/test/java/ProbeTest.java"
done
)sh";

/// Takes the program. A snapshot that is missing is one of the project's modules, which did not build.
inline constexpr const char* kMavenBuild = R"sh({{
  {} -B --fail-never test '-Dtest=*Test*#matchesNoTest' -DfailIfNoTests=false \
    -Dsurefire.failIfNoSpecifiedTests=false -Dmaven.test.failure.ignore=true 2>&1 || touch "$scratch/failed"
}} | tee "$scratch/log" | grep -Ev '^\[INFO\] Download(ing|ed) ' || true
[ ! -e "$scratch/failed" ] || exit 1
! grep '^\[ERROR\]' "$scratch/log" |
  grep -Eo '(Could not (find|transfer) artifact|Failure to find) [^ ]+|[^ ]+ was not found in|No plugin found' |
  grep -qv SNAPSHOT)sh";

/// An init script. Only what tests load has to resolve.
inline constexpr const char* kGradleResolver = R"groovy(allprojects { project ->
  project.task('resolveForTests').doLast {
    project.configurations.toList().each { configuration ->
      if (!configuration.canBeResolved || !(configuration.name =~ /(?i)classpath|processor|jacocoAgent/)) return
      configuration.incoming.artifactView { view ->
        view.lenient(!(configuration.name ==~ /test(Compile|Runtime)Classpath/))
        view.componentFilter { !(it instanceof org.gradle.api.artifacts.component.ProjectComponentIdentifier) }
      }.files.files
    }
  }
})groovy";

/// Takes `kGradleResolver` and the program.
inline constexpr const char* kGradleBuild = R"sh(cat >"$scratch/resolver.gradle" <<'END'
{}
END
{} --no-daemon --console=plain --continue -Dorg.gradle.configuration-cache=false \
  --init-script "$scratch/resolver.gradle" resolveForTests testClasses 2>&1 | tee "$scratch/log"
grep -q '^BUILD \|^FAILURE' "$scratch/log" || exit 1
! grep -Eq 'Could not (resolve all|GET|HEAD)|^Plugin .* was not found|Cannot find a Java installation' "$scratch/log")sh";

/// Maven fetches a bill of materials without running a plugin. Gradle's plugins have a registry of their own.
inline constexpr const char* kDiscovery = R"sh(if command -v mvn >/dev/null; then
  echo '<project><modelVersion>4.0.0</modelVersion><groupId>probe</groupId><artifactId>probe</artifactId>
    <version>1</version><packaging>pom</packaging><dependencyManagement><dependencies><dependency>
    <groupId>org.junit</groupId><artifactId>junit-bom</artifactId><version>5.13.4</version><type>pom</type>
    <scope>import</scope></dependency></dependencies></dependencyManagement></project>' >pom.xml
  mvn -B -q -Dmaven.repo.local="$scratch/cache" validate
elif command -v gradle >/dev/null; then
  echo 'buildscript {
    repositories { mavenCentral(); gradlePluginPortal() }
    dependencies {
      classpath "org.hamcrest:hamcrest-core:1.3@pom"
      classpath "org.gradle.hello-world:org.gradle.hello-world.gradle.plugin:0.2@pom"
    }
  }' >settings.gradle
  gradle --no-daemon --quiet --refresh-dependencies help
fi)sh";

}  // namespace sandbox::environment::java

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/environment/toolchains/cpp_libraries.hpp"
#include "project/environment/toolchains/kinds.hpp"
#include "project/environment/toolchains/patterns.hpp"
#include "project/environment/toolchains/survey.hpp"
#include "project/results/test_report/configure_commands.hpp"

// A build file is no input here: it is edited often, and the steps' own text holds all that they took from
// it. Nothing is compiled either, since these tools go by dates and a later sandbox may get older source.
namespace sandbox::environment {
namespace cpp {
namespace {

bool is_package(const Folder& folder) {
  const bool has_build = !folder.first_of({"CMakeLists.txt", "meson.build", "configure.ac"}).empty();
  return has_build || folder.has_any(R"((?:src/)?[^/]*\.(?:c|cc|cpp|cxx))") ||
         mentions(folder.text(folder.first_of({"GNUmakefile", "makefile", "Makefile"})),
                  R"(\$[({](?:CC|CXX)[)}]|\bC(?:XX)?FLAGS\b|(?m)^\t@?(?:gcc|g\+\+|cc|c\+\+|clang)\s)");
}

bool has_member(const Folder& root, const Folder& member) {
  const auto name = member.first_of({"CMakeLists.txt", "meson.build"});
  return !name.empty() && root.has(name) && !mentions(member.text(name), R"((?im)^\s*project\s*\()");
}

/// The build files that match, without comments: the project's own and its tests'.
std::string build_text(const Folder& folder, const std::string& pattern) {
  std::string text;
  for (const auto& name : folder.matching("(?:[^/]+/){0,3}(?:" + pattern + ")")) {
    const std::string parent(parent_of(name));
    // A folder with a licence of its own is a copy of another project.
    const auto is_copy = [&](const Folder& above) {
      return above.path().size() > folder.path().size() && above.has_any("(?i)(?:licen[cs]e|copying)[^/]*");
    };
    if (is_aside(without(parent, "^tests?(?:/|$)")) ||
        std::ranges::any_of(folder.folder(parent).upwards(), is_copy))
      continue;
    text += folder.text(name) + "\n";
  }
  return without(text, R"((?m)(?:^|\s)#.*)");
}

void install_libraries(const Plan& plan, Strings libraries, const std::string& own_name) {
  // Its examples and tests may look for the project itself.
  const auto plain = [](const std::string& name) { return without(to_lower(name), "^lib|[-_]"); };
  std::erase_if(libraries, [&](const std::string& name) { return plain(name) == plain(own_name); });
  const auto packages = packages_of_libraries(libraries);
  if (!packages.empty()) plan.add(install_system_packages(packages));
}

/// With the value of each variable that the build files set once.
std::string with_variables(std::string value, const std::string& text) {
  for (const auto& name : captures(value, R"(\$\{(\w+)\})")) {
    const auto values = captures(text, R"re((?i:\bset)\s*\(\s*)re" + name + R"re(\s+"?([^\s")]+))re");
    if (values.size() == 1) value.replace(value.find("${" + name + "}"), name.size() + 3, values.front());
  }
  return value;
}

/// Where the machine's build has this content, if it came from the same `place`. CMake would fetch it again.
std::optional<std::string> find_fetched(const Plan& plan, const std::string& name, const Strings& place,
                                        const std::string& text) {
  if (name.empty() || place.empty() || !plan.finds_installed("build")) return std::nullopt;
  const auto stem = "build/_deps/" + to_lower(name);
  const auto record = plan.wish.installed->text(plan.folder.path_of(stem + "-subbuild/CMakeLists.txt"));
  const auto is_same = [&](const std::string& pair) {
    const auto value = with_variables(capture(pair, R"(\s(\S+))"), text);
    return record.find(value + '"') != std::string::npos || record.find(value + ']') != std::string::npos;
  };
  const bool is_there = !plan.wish.installed->names_in(plan.folder.path_of(stem + "-src")).empty();
  return is_there && std::ranges::all_of(place, is_same) ? std::optional(stem + "-src") : std::nullopt;
}

/// Configuring has the source, and so reaches only registries. What is plainly declared is fetched before.
/// Gives the options that lead CMake to it.
std::string fetch_content(const Plan& plan, const std::string& text) {
  constexpr const char* kScript = R"sh({0}cat >"$scratch/CMakeLists.txt" <<'END'
cmake_minimum_required(VERSION 3.18)
project(download NONE)
include(FetchContent)
FetchContent_Declare(content {1} SOURCE_SUBDIR not-built)
FetchContent_MakeAvailable(content)
END
cmake -Wno-dev -S "$scratch" -B "$scratch/build"
mkdir -p {2}
mv "$scratch/build/_deps/content-src" {2}/{3})sh";
  const auto folder = in_environment("sources");
  std::string options;
  Strings names;
  for (const auto& call : captures(text, R"((?i)FetchContent_Declare\s*\(([^)]*)\))")) {
    const auto name = to_upper(capture(call, R"(^\s*(\w[\w-]*)\s)"));
    const auto place = captures(without(call, "\""), R"(\b((?:GIT_REPOSITORY|GIT_TAG|URL|URL_HASH)\s+\S+))");
    const auto is_plain = [](const std::string& pair) { return matches(pair, R"(\w+\s+\w[\w.:/@+=~%-]*)"); };
    if (const auto fetched = find_fetched(plan, name, place, text); fetched && add_once(names, name)) {
      options += fmt::format(R"( -DFETCHCONTENT_SOURCE_DIR_{}="$PWD"/{})", name, *fetched);
      continue;
    }
    if (name.empty() || !mentions(call, R"(https?://)") || mentions(call, "PATCH_COMMAND") ||
        !std::ranges::all_of(place, is_plain) || !add_once(names, name)) {
      continue;
    }
    plan.add({.command = "download " + to_lower(name) + " for FetchContent",
              .script = fmt::format(kScript, kMakeScratch, join(place, " "), folder, name),
              .stage = Stage::install,
              .access = Access::open,
              .workdir = "/",
              .may_fail = true});
    options +=
        fmt::format(" $([ ! -d {0}/{1} ] || echo -DFETCHCONTENT_SOURCE_DIR_{1}={0}/{1})", folder, name);
  }
  return options;
}

/// A build folder keeps the options that it was first given. So the cache's key, which covers the script,
/// must change with the files that match. A run reads them anew, so they are not among the recipe's inputs.
void configure(const Plan& plan, const std::string& command, const std::string& more_options,
               const std::string& pattern) {
  std::string text;
  for (const auto& name : plan.folder.matching("(?:.*/)?(?:" + pattern + ")"))
    text += sha256_of(plan.folder.text(name));
  plan.add({.command = command,
            .script = fmt::format("{}{}\n# for the build files {}", command, more_options, sha256_of(text)),
            .may_fail = true});
}

void plan_cmake(const Plan& plan) {
  const auto text = build_text(plan.folder, R"(CMakeLists\.txt|[^/]*\.cmake)");
  plan.require("command -v cmake && command -v make", {"cmake", "make"});
  auto libraries = captures(text, R"((?i)\bfind_package\s*\(\s*([\w-]+))");
  for (const auto& call : captures(text, R"((?i)\bpkg_(?:check_modules|search_module)\s*\(\s*\w+([^)]*))")) {
    append(libraries, captures(call, R"(([a-z][\w.+-]*))"));
  }
  install_libraries(plan, libraries,
                    capture(plan.folder.text("CMakeLists.txt"), R"((?im)^\s*project\s*\(\s*([\w-]+))"));

  const auto command = test_report::cmake_configure_command(plan.folder.text("CMakeLists.txt"));
  configure(plan, command, fetch_content(plan, text), R"(CMakeLists\.txt|[^/]*\.cmake)");
}

void plan_meson(const Plan& plan) {
  const auto text = build_text(plan.folder, R"(meson\.build)");
  plan.require("command -v meson && command -v ninja && command -v pkg-config",
               {"meson", "ninja-build", "pkg-config"});
  install_libraries(plan, captures(text, R"(\b(?:dependency|find_library)\s*\(\s*'([^']+))"),
                    capture(plan.folder.text("meson.build"), R"(project\s*\(\s*'([^']+))"));
  if (plan.folder.has_any(R"(subprojects/[^/]*\.wrap)")) {
    plan.keep_matching(R"(subprojects/(?:[^/]*\.wrap|packagefiles/.*))");
    plan.recipe.manifests[plan.folder.path_of("meson.build")] = "project('download')\n";
    plan.add({.command = "meson subprojects download",
              .stage = Stage::install,
              .access = Access::open,
              .may_fail = true});
  }
  const auto options = plan.folder.text(plan.folder.first_of({"meson.options", "meson_options.txt"}));
  configure(plan, test_report::meson_configure_command(options), "",
            R"(meson(?:\.build|\.options|_options\.txt))");
}

void plan_make(const Plan& plan) {
  const auto& folder = plan.folder;
  const auto text = build_text(folder, R"((?:GNUm|m|M)akefile(?:\.am)?|configure\.ac)");
  auto libraries = captures(text, R"([\s=]-l([\w+-]+))");
  append(libraries, captures(text, R"((?:AC_CHECK_LIB\(|PKG_CHECK_MODULES\([^,]*,)[\s\[]*([\w.+-]+))"));
  for (const auto& call : captures(text, R"(pkg-config ([^)`\n]*))")) {
    append(libraries, captures(call, R"(\s(\w[\w.+-]*))"));
    libraries.emplace_back("pkgconfig");
  }
  install_libraries(plan, libraries, "");
  if (!folder.has("configure.ac") || folder.has("Makefile")) return;
  plan.require("command -v automake && command -v libtoolize && command -v pkg-config",
               {"autoconf", "automake", "libtool", "pkg-config"});
}

void plan(Plan& plan) {
  // Another toolchain's build drives this one, and only needs the compiler.
  if (!plan.is_tested) return;
  const bool has_fetched = plan.finds_installed("build") &&
                           !plan.wish.installed->names_in(plan.folder.path_of("build/_deps")).empty();
  if (plan.finds_installed("build") && !has_fetched) return;
  const auto framework = test_runner_in(plan.folder).value_or(TestRunner{}).framework;
  if (framework == "automake") return plan_make(plan);
  if (framework != "meson" && plan.folder.has("CMakeLists.txt")) return plan_cmake(plan);
  plan.folder.has("meson.build") ? plan_meson(plan) : plan_make(plan);
}

}  // namespace
}  // namespace cpp

ToolchainKind cpp_toolchain() {
  return {.name = "cpp",
          .image = "gcc:{version}",
          .default_version = "14",
          .manifests = R"(CMakeLists\.txt|meson\.build|configure\.ac|(?:GNUm|m|M)akefile)",
          .frameworks = "ctest|meson|automake|make",
          .probe = "command -v c++ && command -v make",
          .packages = {"build-essential"},
          .is_package = cpp::is_package,
          .has_member = cpp::has_member,
          .plan = cpp::plan,
          .has_common_manifest = true};
}

}  // namespace sandbox::environment

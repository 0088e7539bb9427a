#include <fmt/format.h>

#include "project/results/test_report/configure_commands.hpp"
#include "project/results/test_report/detection/project.hpp"

namespace sandbox::test_report {
namespace {

/// A bare `-j` would start every compiler at once.
constexpr auto kOnEachCore = R"sh(-j "$(nproc)")sh";

bool has_ctest_suite(const Project& project) {
  static const Pattern enables_tests(
      R"((?im)^[^#\n]*\b(?:enable_testing *\(|include *\( *CTest|add_test *\())");
  static const Pattern cmake_file(R"((?:^|/)CMakeLists\.txt$)");
  return project.has("CMakeLists.txt") && project.any_has(cmake_file, enables_tests);
}

bool has_meson_suite(const Project& project) {
  static const Pattern adds_test(R"((?m)^[^#\n]*\b(?:test *\(|subdir *\( *'tests?'))");
  static const Pattern meson_file(R"((?:^|/)meson\.build$)");
  return project.has("meson.build") && project.any_has(meson_file, adds_test);
}

/// `test`, or else `check` or `tests`.
std::optional<std::string> testing_target(const std::string& makefile, bool may_be_other) {
  static const Pattern test(R"((?m)^(?:[^\s:=#][^:=#\n]* )?(test)(?:[ \t][^:=#\n]*)?::?(?:[^:=]|$))");
  static const Pattern other(R"((?m)^(?:[^\s:=#][^:=#\n]* )?(check|tests)(?:[ \t][^:=#\n]*)?::?(?:[^:=]|$))");
  auto found = test.find(makefile);
  if (!found && may_be_other) found = other.find(makefile);
  return found ? std::optional(std::string(found[1])) : std::nullopt;
}

/// Nothing obliges a target that tests to depend on the program, which would then be missing or old.
TestRunner make_after_building(const std::string& makefile, const std::string& target) {
  static const Pattern compiles(R"(\$[({](?:CC|CXX|C(?:XX)?FLAGS)\b|\b(?:g?cc|clang)\s|[gc]\+\+\s|\.o\b)");
  static const Pattern all(R"((?m)^(all) *::?([^=\n]*)$)");
  static const Pattern first(R"((?m)^([\w$][^\s:=%]*) *::?([^=\n]*)$)");
  // A goal that tests would have the tests counted twice.
  static const Pattern does_more(
      R"((?:^|[\s_-])(?:tests?|check|run|help|usage|clean|install|deploy)(?:[\s:]|$))");
  static const Pattern tests_after_all(R"((?m)^(?:test|tests|check) *::?(?:.* )?all\s)");
  auto goal = all.find(makefile);
  const std::string build = goal ? "make all && " : "make && ";
  if (!goal) goal = first.find(makefile);
  const bool builds =
      goal && compiles.find(makefile) && !does_more.find(goal[0]) && !tests_after_all.find(makefile);
  return {"make", (builds ? build : "") + "make " + target};
}

std::optional<TestRunner> by_configure_script(const Project& project) {
  const bool has_input = project.has("configure.ac") || project.has("configure.in");
  if (!has_input && !project.has("configure")) return std::nullopt;
  const bool is_automake = project.has("Makefile.am");
  const auto target = is_automake ? "check" : testing_target(project.text("Makefile.in"), true);
  if (!target) return std::nullopt;
  // The command stays the same once a run has made these files. Make renews them when their sources change.
  // Autoconf's script suits any shell, so it need not be executable.
  const auto* configure =
      has_input ? "(test -f configure || autoreconf -fi) && (test -f Makefile || sh ./configure)"
                : "(test -f Makefile || ./configure)";
  return TestRunner{is_automake ? "automake" : "make",
                    fmt::format("{} && make {} && make -k {}{}", configure, kOnEachCore, *target,
                                is_automake ? " VERBOSE=1" : "")};
}

}  // namespace

std::optional<std::string> read_makefile(const Project& project) {
  for (const auto* name : {"GNUmakefile", "makefile", "Makefile"}) {
    if (project.has(name)) return project.text(name);
  }
  return std::nullopt;
}

std::optional<TestRunner> by_cmake(const Project& project) {
  if (!project.has("CMakeLists.txt")) return std::nullopt;
  return TestRunner{"ctest",
                    fmt::format("{} && cmake --build build {} && cd build && ctest --output-on-failure",
                                cmake_configure_command(project.text("CMakeLists.txt")), kOnEachCore)};
}

std::optional<TestRunner> by_meson(const Project& project) {
  if (!project.has("meson.build")) return std::nullopt;
  const auto options = project.text(project.has("meson.options") ? "meson.options" : "meson_options.txt");
  // By itself, `meson test` builds only what the tests declare that they need.
  return TestRunner{"meson", meson_configure_command(options) +
                                 " && meson compile -C build && meson test -C build --print-errorlogs"};
}

std::optional<TestRunner> by_native_suite(const Project& project) {
  if (has_ctest_suite(project)) return by_cmake(project);
  return has_meson_suite(project) ? by_meson(project) : by_configure_script(project);
}

std::optional<TestRunner> by_test_target(const Project& project) {
  static const Pattern starts_ctest(R"((?im)^\t[^#\n]*\bctest\b)");
  const auto text = read_makefile(project).value_or("");
  if (!testing_target(text, false) || by_configure_script(project)) return std::nullopt;
  // Beside CTest's suites, a target that does not start them is often only a demo.
  if (has_ctest_suite(project) && !starts_ctest.find(text)) return by_cmake(project);
  return make_after_building(text, "test");
}

std::optional<TestRunner> by_other_target(const Project& project) {
  // An included file, a variable or a catch-all rule may hold the target.
  static const Pattern hides_targets(R"((?m)^[-s]?include\s|^\$[({][^:=\n]*:|^(?:%|\.DEFAULT) *:)");
  const auto text = read_makefile(project);
  if (!text) return std::nullopt;
  if (const auto target = testing_target(*text, true)) return make_after_building(*text, *target);
  // A link, or a file too large to read, comes back empty.
  if (text->empty() || hides_targets.find(*text)) return TestRunner{"make", "make test"};
  return std::nullopt;
}

}  // namespace sandbox::test_report

#include "project/results/test_report/configure_commands.hpp"

#include <map>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::size_t kMaxTestOptions = 4;

std::string without_comments(std::string_view text) {
  static const Pattern code(R"re(^(?:[^#"']|"[^"]*"|'[^']*'|["'])*)re");
  std::string kept;
  for (const auto line : split(text, '\n')) kept.append(code.find(line)[0]) += '\n';
  return kept;
}

std::string_view after_match(const Pattern::Match& found, std::string_view text) {
  return text.substr(static_cast<std::size_t>(found[0].data() - text.data()) + found[0].size());
}

std::string letters_of(std::string_view name) {
  auto letters = to_lower(name);
  std::erase_if(letters, [](char letter) { return letter == '_' || letter == '-' || letter == '.'; });
  return letters;
}

/// `FOO_BUILD_TESTS` and `FOO_TESTS` are. `FOO_BUILD_FUZZ_TESTS`, `FOO_CUDA_TESTS` and `NO_TESTS` are not.
bool is_switch_for_tests(std::string_view option, std::string_view project) {
  static const Pattern name(R"(^(\w*?)(build|enable|with)?(?:unit)?test(?:s|ing)?$)");
  static const Pattern negation(R"((?i)(?:^|[_-])(?:no|not|dont|disable|skip)[_-])");
  const auto letters = letters_of(option);
  const auto found = name.find(letters);
  if (!found || negation.find(option)) return false;
  return !found[2].empty() || contains(letters_of(project), found[1]);
}

std::string with_options(std::string command, const std::map<std::string, std::string>& options) {
  for (const auto& [name, value] : options) command += fmt::format(" -D{}={}", name, value);
  return command;
}

}  // namespace

std::string cmake_configure_command(std::string_view cmake_lists) {
  static const Pattern project_call(R"((?i)\bproject\s*\(\s*"?([\w.-]{1,40}))");
  // The groups are the project's name as a variable, the rest of the name, a cached value and an option's
  // value.
  static const Pattern declaration(
      R"re((?i)\b(?:option|cmake_dependent_option|set)\s*\(\s*(\$\{PROJECT_NAME\})?(\w{1,60})\s+)re"
      R"re((?:(\w+)\s+CACHE\s+BOOL|"(?:[^"\\]|\\.)*"\s*([^\s)]*)))re");
  static const Pattern is_on(R"re((?i)^"?(?:on|true|yes|1)"?$)re");
  const auto code = without_comments(cmake_lists);
  const auto named = project_call.find(code);
  const std::string project(named ? named[1] : "");
  std::map<std::string, std::string> options;
  std::string_view rest = code;
  while (const auto found = options.size() < kMaxTestOptions ? declaration.find(rest) : std::nullopt) {
    rest = after_match(found, rest);
    const auto name = (found[1].empty() ? "" : project) + std::string(found[2]);
    const bool is_variable = to_lower(found[0]).starts_with("set") && found[3].empty();
    // That is how a project sets the options of another that it includes.
    const bool is_forced = !found[3].empty() && contains(rest.substr(0, rest.find(')')), "FORCE");
    if (!is_variable && !is_forced && is_switch_for_tests(name, project) &&
        !is_on.find(found[3].empty() ? found[4] : found[3]))
      options[name] = "ON";
  }
  return with_options("cmake -B build", options);
}

std::string meson_configure_command(std::string_view options) {
  static const Pattern declaration(R"(\boption\s*\(\s*'([\w-]{1,60})'((?:[^')]|'[^']*')*)\))");
  static const Pattern is_off(R"(\bvalue\s*:\s*(?:'?(false)|'disabled'))");
  static const Pattern is_switch(R"(\btype\s*:\s*'(?:boolean|feature)')");
  const auto code = without_comments(options);
  std::map<std::string, std::string> values;
  std::string_view rest = code;
  while (const auto found = values.size() < kMaxTestOptions ? declaration.find(rest) : std::nullopt) {
    rest = after_match(found, rest);
    const auto off = is_off.find(found[2]);
    if (off && is_switch.find(found[2]) && is_switch_for_tests(found[1], ""))
      values[std::string(found[1])] = off[1].empty() ? "enabled" : "true";
  }
  return with_options("meson setup build", values);
}

}  // namespace sandbox::test_report

#include "project/results/test_report/command/test_command.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/test_report/command/shell_steps.hpp"
#include "project/results/test_report/manifest.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

using Words = std::span<const std::string>;
using Join = ShellStep::Join;

// Scripts may call each other in a circle.
constexpr int kMaxScriptsFollowed = 20;

/// Without keywords, variables and programs that only start another, and with the program's plain name.
std::string program_and_arguments(Words words) {
  static const Pattern assignment(R"(^\w+=)");
  static const Pattern launcher(
      R"(^(?:(?:if|then|elif|else|while|until|do|!|env|time|nice|exec|timeout|cross-env|c8|nyc|npx|bunx|xvfb-run|)"
      R"((?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pdm|pipenv|coverage) run|python[\d.]*(?: -[BbIsuW]\w*)* -m))"
      R"((?: -\S*| \d\S*| \w+=\S*)* )(?:\S*/)?)");
  while (!words.empty() && assignment.find(words[0])) words = words.subspan(1);
  if (words.empty()) return "";
  auto text = std::string(words[0] == "." ? "source" : base_name(words[0])) + " " +
              join({words.begin() + 1, words.end()}, " ") + " ";
  while (const auto found = launcher.find(text)) text.erase(0, found[0].size());
  return text;
}

/// The runner that a step starts, if any, and its arguments.
std::pair<std::string, std::string> find_runner_start(const std::string& step) {
  static const Pattern by_name(
      R"(^(?:(?:yarn|pnpm) )?(pytest|unittest|jest|vitest|mocha|ava|rspec|ctest) (.*))");
  static const Pattern by_subcommand(R"(^(go|cargo|meson|bun) (?:\+\S+ )?test (.*))");
  static const Pattern node(R"(^(?:node|tsx) ((?:\S+ )*?)--test (.*))");
  if (const auto found = node.find(step)) return {"node:test", std::string(found[1]).append(found[2])};
  auto found = by_name.find(step);
  if (!found) found = by_subcommand.find(step);
  if (!found) return {};
  return {std::string(found[1]), std::string(found[2])};
}

bool runs_no_tests(const std::string& step) {
  static const Pattern plain(
      R"(^(?:(?:cd|pushd|popd|export|unset|set|ulimit|echo|printf|cat|true|false|:|exit|fi|for|done|test|\[\[?|command -v|)"
      R"(which|ls|pwd|tee|tail|head|grep|sort|wc|sed|awk|sleep|seq|mkdir|rm|cp|mv|touch|git|pip3?|tsc|eslint|)"
      R"(prettier|ruff|mypy|flake8|cmake|go (?:vet|build|generate|mod)|cargo (?:build|check|clippy|fmt)|)"
      R"(meson (?:setup|compile)|autoreconf|(?:npm|bundle) (?:ci|install)|source \S*activate) |\s*$))");
  static const Pattern cmake_target(R"(^cmake .*(?:--target|-t) \S*(?:test|check))");
  static const Pattern only_looks(R"( --(?:version|help|collect-only|co|no-run|listTests|show-only) )");
  return (plain.find(step) && !cmake_target.find(step)) || only_looks.find(step);
}

class CommandReader {
 public:
  explicit CommandReader(const std::string& manifest) : manifest_(manifest) {}

  TestCommand read(std::string_view text) {
    read_steps(text, {});
    command_.lacks_script = command_.lacks_script && !command_.is_opaque && command_.runners.empty();
    return std::move(command_);
  }

 private:
  struct Context {
    bool is_optional = false;
    /// What the project's `test` script picks is the whole suite.
    bool is_projects_choice = false;
    /// Only the job's own shell has `pipefail`.
    bool is_inner_shell = false;
  };

  void read_steps(std::string_view text, Context outer) {  // NOLINT(misc-no-recursion)
    static const Pattern passes_it_on(R"(^(?:exit [^0 ]|exit +$|false |fi |test |\[))");
    static const Pattern errexit(R"(^set (?:\S+ )*(?:-[a-z]*e|-o errexit))");
    static const Pattern inner_shell(R"(^(?:ba|da)?sh -l?c )");
    bool has_pipefail = !outer.is_inner_shell;
    bool in_branch = false;
    bool stops_at_errors = false;
    for (const auto& step : split_into_steps(text)) {
      const auto& first = step.words[0];
      const auto words = program_and_arguments(step.words);
      in_branch = (in_branch || first == "then") && first != "fi";
      stops_at_errors = stops_at_errors || errexit.find(words);
      has_pipefail = has_pipefail || contains(words, " pipefail");
      const bool drops_code = step.join == Join::on_failure || (step.join == Join::pipe && !has_pipefail) ||
                              (step.join == Join::sequence && !stops_at_errors && first != "else");
      if (passes_it_on.find(words)) {
        if (step.join == Join::sequence && first != "fi")
          command_.hides_exit_code = has_dropped_suite_ = false;
      } else if (drops_code && last_is_opaque_ && has_read_step_) {
        command_.hides_exit_code = true;
        has_dropped_suite_ = has_dropped_suite_ || (last_is_like_suite_ && step.join == Join::sequence);
      }
      has_read_step_ = true;
      if (first.starts_with("PYTEST_ADDOPTS="))
        read_arguments(first.substr(first.find('=') + 1), false, outer);
      note_changes(words, step.writes_file);
      const Context context{outer.is_optional || in_branch || step.join == Join::on_failure,
                            outer.is_projects_choice};
      if (step.words.size() == 3 && inner_shell.find(words) && ++scripts_followed_ <= kMaxScriptsFollowed) {
        read_inner(step.words[2], context);
      } else {
        read_step(words, context);
      }
    }
  }

  void note_changes(const std::string& step, bool writes_file) {
    static const Pattern edits(
        R"(^(?:(?:git|patch|cp|mv|sed (?:\S+ )*-i\S*|perl|<<) |(?:uv )?\S+ (?:install|i|add|uninstall|remove|update|get) ))");
    static const Pattern prints(R"(^(?:echo|printf|cat|sed) )");
    if (edits.find(step) || (writes_file && prints.find(step))) command_.changes_project = true;
  }

  void read_step(const std::string& step, Context context) {  // NOLINT(misc-no-recursion)
    has_left_folder_ = has_left_folder_ || step.starts_with("cd ") || step.starts_with("pushd ");
    if (runs_no_tests(step)) return;
    static const Pattern like_suite(R"((?i)(?:^|[\s/_.:-])(?:tests?|specs?|suites?)[\s_.:-])");
    command_.hides_exit_code = has_dropped_suite_;
    last_is_opaque_ = false;
    last_is_like_suite_ = like_suite.find(step).has_value();
    if (const auto [runner, arguments] = find_runner_start(step); !runner.empty()) {
      command_.runners.push_back(runner);
      if (!context.is_optional) command_.required_runners.push_back(runner);
      // With no package named, Go tests only the folder's own.
      const bool runs_a_part =
          (has_left_folder_ && runner != "ctest") || (runner == "go" && !contains(arguments, "./..."));
      if (runs_a_part && !context.is_projects_choice) command_.picks_files = true;
      read_arguments(arguments, true, context);
    } else if (!follow_script(step, context)) {
      command_.is_opaque = last_is_opaque_ = true;
      if (!contains(step, " --list-") && !contains(step, " --gtest_list"))
        command_.other_programs.push_back(step.substr(0, step.find(' ')));
      read_arguments(step.substr(step.find(' ')), false, context);
    }
  }

  bool follow_script(const std::string& step, Context context) {  // NOLINT(misc-no-recursion)
    static const Pattern script(
        R"(^(?:(?:npm|pnpm|yarn|bun) run(?:-script)?|npm|pnpm|yarn) (?:(?:-s|--silent) )?(\w\S*) +(?:(?:-s|--silent) +)?(?:-- (.*))?$)");
    const auto found = script.find(step);
    if (!found || has_left_folder_ || !manifest_.is_valid() || ++scripts_followed_ > kMaxScriptsFollowed)
      return false;
    const auto name = found[1] == "t" ? "test" : std::string(found[1]);
    if (name == "test" && !manifest_.has_test_script()) return command_.lacks_script = true;
    if (manifest_.script(name).empty()) return false;
    read_arguments(found[2], true, context);
    context.is_projects_choice = context.is_projects_choice || name == "test";
    const bool changed_project = command_.changes_project;
    // Not every package manager runs the scripts before and after.
    read_inner(manifest_.script("pre" + name), {true, context.is_projects_choice});
    read_inner(manifest_.script(name), context);
    read_inner(manifest_.script("post" + name), {true, context.is_projects_choice});
    command_.changes_project = changed_project;
    return true;
  }

  void read_inner(const std::string& text, Context context) {  // NOLINT(misc-no-recursion)
    const bool had_left_folder = has_left_folder_;
    has_read_step_ = false;
    context.is_inner_shell = true;
    read_steps(text, context);
    has_read_step_ = true;
    has_left_folder_ = had_left_folder;
  }

  void read_arguments(std::string_view arguments, bool are_a_runners, Context context) {
    static const Pattern bail(
        R"(^(?:-x|-b|--bail|--?failfast|--fail-fast|--maxfail|--abort|--stop-on-failure)(?:=|$))");
    static const Pattern filter(
        R"(::|^-[km]\w|^(?:-[kmtgREL]|--?(?:run|skip|short)|--(?:f?grep|test-(?:name|skip)-pattern|test-only|testNamePattern|)"
        R"(testPathPatterns?|tests-regex|lf|last-failed|deselect|ignore(?:-glob)?|tests|filter|lib|bin|doc|exact|(?:test-)?shard|)"
        R"(example|tag|only-failures|next-failure|name|match|suite|gtest_filter|test-case|)"
        R"(changed|onlyChanged|rerun-failed|workspace=.*)|-Dtest|-tc|TESTS?|TESTOPTS|SPEC)(?:=|$))");
    static const Pattern takes_value(
        R"(^(?:-[ncCjrWo]|--?(?:tb|test-dir|config|reporter|test-reporter|require|import|loader|tags|timeout|features|)"
        R"(cov|cov-report|junitxml|rootdir|color|target|profile))$)");
    static const Pattern whole_suite(
        R"(^(?:|-.*|\d.*|run|discover|\.|\./\.\.\.|(?:\./)?(?:tests?|spec)/?)$)");
    static const Pattern test_file(
        R"((?:^|/)test_[^/]*\.\w+$|[._](?:test|spec)\.\w+(?::\d+)?$|tests?/.*\.(?:py|[cm]?[jt]s)$)");
    static const Pattern minitest_filter(R"( -n (?:test_|/))");
    if (!context.is_projects_choice && minitest_filter.find(arguments)) command_.filters_tests = true;
    std::string_view before;
    for (const auto word : split(arguments, ' ')) {
      command_.bails = command_.bails || (bail.find(word) && (are_a_runners || word.size() > 2));
      const bool is_value = takes_value.find(std::exchange(before, word)).has_value();
      if (context.is_projects_choice || is_value) continue;
      if ((filter.find(word) && word != "--run") || (are_a_runners && word == "-e"))
        command_.filters_tests = true;
      if (are_a_runners ? !whole_suite.find(word) : test_file.find(word).has_value())
        command_.picks_files = true;
    }
  }

  Manifest manifest_;
  TestCommand command_;
  int scripts_followed_ = 0;
  bool has_left_folder_ = false;
  /// False at a script's first step, which nothing is joined to.
  bool has_read_step_ = false;
  /// Of the steps that may run tests.
  bool last_is_opaque_ = false;
  bool last_is_like_suite_ = false;
  /// Later steps cannot make up for that, whereas they do for a build or a clean-up.
  bool has_dropped_suite_ = false;
};

}  // namespace

TestCommand read_test_command(std::string_view command, const std::string& manifest) {
  return CommandReader(manifest).read(command);
}

}  // namespace sandbox::test_report

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sandbox::test_report {

/// What a test command's text shows. The runners have the names that their parsers give them.
struct TestCommand {
  /// One entry for each start of a runner.
  std::vector<std::string> runners;
  /// Those of them that start whenever the command succeeds.
  std::vector<std::string> required_runners;
  /// The base name of each program that it starts and that is no known runner.
  std::vector<std::string> other_programs;
  /// It starts something that could start any runner, such as a script or `make`.
  bool is_opaque = false;
  /// It ends in such a step, and then drops its exit code, as `|| true` does.
  bool hides_exit_code = false;
  /// It asks a runner to stop at a failure.
  bool bails = false;
  /// It picks tests by name, by mark or by their last result.
  bool filters_tests = false;
  /// It names files or folders of tests.
  bool picks_files = false;
  /// It edits files or installs packages, so it must not be repeated unasked.
  bool changes_project = false;
  /// All it does is run a `test` script that `package.json` does not have.
  bool lacks_script = false;

  /// No runner but `runners` can have run.
  bool names_all_runners() const { return !is_opaque && !runners.empty(); }
};

/// `manifest` is the text of the `package.json` in the command's folder, whose scripts are followed.
TestCommand read_test_command(std::string_view command, const std::string& manifest = "");

}  // namespace sandbox::test_report

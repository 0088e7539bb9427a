#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/model/test_summary.hpp"
#include "project/results/test_report/loads.hpp"

namespace sandbox {

/// Reads a test run's output as it streams by, in bounded memory, so that counts cover all of it.
class TestOutputReader {
 public:
  TestOutputReader();
  ~TestOutputReader();

  /// Chunks may end anywhere, also inside a line or a character.
  void feed_stdout(std::string_view bytes);
  void feed_stderr(std::string_view bytes);

  /// The same for what the hooks reported.
  void feed_own_report(std::string_view bytes);
  /// That report could not be read whole, so the run cannot pass.
  void note_lost_report();
  /// The same for what `find_test_programs.sh` prints.
  void feed_test_programs(std::string_view bytes);
  /// The command tells which runners are to be heard from. `manifest` is the `package.json` of its folder.
  void set_command(std::string_view command, const std::string& manifest = "");

  const test_report::Loads& loads() const;

  /// False if the output so far has counted every test and explained its failures.
  bool wants_reports() const;
  /// A whole JUnit XML file that the run wrote. Reports fill in what the output left out, and are never
  /// added to it. Anything that is no report is ignored.
  void feed_junit_report(std::string_view xml);

  /// `exit_code` is empty if the run was cut short. `runner` names the framework when no parser matches.
  TestSummary finish(std::optional<int> exit_code, const std::optional<std::string>& runner);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sandbox

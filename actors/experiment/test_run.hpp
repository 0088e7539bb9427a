#pragma once

#include "actors/flows/edit_survey.hpp"
#include "project/environment/dependencies/dependencies.hpp"
#include "project/results/test_report/go_output.hpp"
#include "project/results/test_report/reader.hpp"

namespace sandbox::actors {

/// What a test job does beyond any other: it is prepared, its output is read, and it is summed up.
class TestRun {
 public:
  TestRun(Actor& self, const Experiment& experiment, Job& job)
      : self_(self), experiment_(experiment), job_(job) {}

  /// Gives the job as the sandbox is to run it.
  Task<Job> prepare();
  /// Gives what the job's output is to show of these bytes.
  std::string read(OutputStream stream, std::string bytes);
  /// Once the command has ended. A worker has the reader to itself meanwhile.
  Task<> sum_up(JobStatus status, std::int64_t started_at_ns);
  /// Makes sure that the job has a summary. Gives the last of its standard output.
  std::string finish();

 private:
  Actor& self_;
  const Experiment& experiment_;
  Job& job_;
  std::shared_ptr<TestOutputReader> reader_ = std::make_shared<TestOutputReader>();
  test_report::GoOutput go_output_;
  Result<BuildWatch> watch_;
  std::vector<environment::DependencyList> dependency_lists_;
};

}  // namespace sandbox::actors

#include "core/test_report/findings.hpp"

namespace sandbox::test_report {

void Findings::add_counts(const Counts& more) {
  if (!counts) counts.emplace();
  *counts += more;
}

void Findings::add(const Findings& more) {
  if (more.empty()) return;
  if (empty()) framework = more.framework;
  if (more.counts) add_counts(*more.counts);
  failures.append(more.failures);
  failed_to_load += more.failed_to_load;
  passes_uncounted = passes_uncounted || more.passes_uncounted;
  defers_to_reports = defers_to_reports || more.defers_to_reports;
  is_last_resort = is_last_resort || more.is_last_resort;
  if (more.no_tests_exit_code) no_tests_exit_code = more.no_tests_exit_code;
}

}  // namespace sandbox::test_report

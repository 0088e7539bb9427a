#include "project/results/test_report/findings.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::size_t kMaxSummaries = 1000;

void keep(const Summary& summary, Findings& findings) {
  findings.is_framed = findings.is_framed || summary.is_framed;
  findings.has_more_summaries = findings.summaries.size() == kMaxSummaries;
  if (!findings.has_more_summaries) findings.summaries.push_back(summary);
}

}  // namespace

void Findings::add_counts(const Counts& more) {
  if (!counts) counts.emplace();
  *counts += more;
}

void Findings::add_summary(const Summary& summary) {
  add_counts(summary.counts);
  keep(summary, *this);
}

void Findings::stop(std::string why) {
  if (!stopped_early) stopped_early = std::move(why);
}

void Findings::add(const Findings& more) {
  is_framed = is_framed || more.is_framed;
  is_midway = is_midway || more.is_midway;
  announced_runs += more.announced_runs;
  is_last_resort = is_last_resort || more.is_last_resort;
  if (more.stopped_early) stop(*more.stopped_early);
  failures_if_it_ran.append(more.failures_if_it_ran);
  if (more.empty()) return;
  for (const auto& summary : more.summaries) keep(summary, *this);
  has_more_summaries = has_more_summaries || more.has_more_summaries;
  if (empty()) framework = more.framework;
  if (more.counts) add_counts(*more.counts);
  failures.append(more.failures);
  failed_to_load += more.failed_to_load;
  passes_uncounted = passes_uncounted || more.passes_uncounted;
  defers_to_reports = defers_to_reports || more.defers_to_reports;
  if (more.no_tests_exit_code) no_tests_exit_code = more.no_tests_exit_code;
}

}  // namespace sandbox::test_report

#pragma once

#include "actors/requests.hpp"
#include "project/results/output_search.hpp"
#include "protocol/shapes/shape.hpp"

// The shapes that several tools and resources share. Fields may be added, and never taken away.
namespace sandbox::protocol {

/// Under the names that defaults and ceilings use.
Object<Limits> bounds_shape();
Object<Toolchain> toolchain_shape();
Object<Usage> usage_shape();
Object<Experiment> summary_shape();
/// A job, with the part of its output that was asked for.
struct ShownJob {
  const Job& job;
  ShownOutput output;
};
Object<ShownJob> shown_job_shape();
Object<Job> job_shape(const Settings& settings);
Object<actors::Created> created_shape(const Settings& settings);
Object<Replay> replay_shape();
Object<Snapshot> snapshot_shape();
Object<ChangeStats> stats_shape();
Object<Change> change_shape();
std::vector<std::string> all_warnings(const Report& report);
/// An entry of a list.
Object<Report> listed_shape();
Object<Report> report_shape();
Object<project::ChangeView> changes_shape();
Object<Artifact> artifact_shape();
Object<Health> health_shape();
Object<Settings> defaults_shape();

/// Room for all that is kept of a stream, even if each byte becomes U+FFFD.
inline std::int64_t uncut_output_bytes(const Settings& settings) {
  return 4 * settings.max_output_bytes + kKiB;
}

/// The `next` sentence of work that goes on after the call has returned.
std::optional<std::string> next_for(const Experiment& experiment, const std::string& progress);

}  // namespace sandbox::protocol

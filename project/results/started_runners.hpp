#pragma once

#include "core/backend/guest.hpp"
#include "project/results/test_report/reader.hpp"

// Cargo, Maven and Gradle take no hook, but they read their manifests, by whatever path they are started.
namespace sandbox::project {

/// Before the test run `job_id`. Returns the manifests that are watched.
std::vector<std::string> watch_manifests(const std::string& job_id, const Baseline& baseline,
                                         const ChangeSet& changes, Guest& guest);

/// After that run, tells `reader` of each runner whose manifests nothing read.
void note_unstarted_runners(const std::string& job_id, const std::vector<std::string>& manifests,
                            Guest& guest, TestOutputReader& reader);

}  // namespace sandbox::project

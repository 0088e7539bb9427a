#pragma once

#include "core/backend/guest.hpp"

// A test run says nothing of an edit that no command has read: it ran a stale build, or another copy.
namespace sandbox::project {

/// The files to ask the sandbox about, source code first, and no more than one request holds.
std::vector<std::string> paths_to_survey(const ChangeSet& changes);

/// An edit that was applied is no change after a sync, and a build may still lack it.
std::vector<std::string> code_changed_between(const Baseline& before, const Baseline& after);

bool is_code(const std::string& path);
/// Code, and no test.
bool is_source(const std::string& path);

/// Lists the edits from before `run_started_ns` that nothing has read. A run that passed becomes `unknown` if
/// source code was edited and none of it was read. The edits since the last test run before them are judged
/// on their own, so an old edit cannot vouch for a new one. All times are the sandbox's.
void note_unread(TestSummary& summary, std::vector<EditedFile> files, std::int64_t run_started_ns,
                 const std::vector<std::int64_t>& earlier_runs_ended_ns = {});

/// As many as take `room` bytes of a request to the guest.
void keep_first_paths(std::vector<std::string>& paths, std::int64_t room);

}  // namespace sandbox::project

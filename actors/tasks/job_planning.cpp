#include "actors/tasks/job_planning.hpp"

#include <set>

#include <fmt/format.h>

#include "actors/tasks/in_sandbox.hpp"
#include "core/bad_argument.hpp"
#include "core/paths.hpp"
#include "core/test_report/runner.hpp"
#include "workspace/changes.hpp"

namespace sandbox::actors {
namespace {

/// Returns its path without links.
std::string require_workdir(const std::string& workdir, Guest& guest) {
  if (workdir.empty()) return "";
  const auto unread = guest.read(workdir, Links::follow, 0, [](std::string_view /*nothing*/) {});
  if (unread && unread->reason == Unread::folder) return unread->path;
  throw bad_argument(
      "workdir",
      fmt::format("must be a folder in the workspace, and '{}' is not. Name one that exists", workdir));
}

void require_user(const std::string& user, Guest& guest) {
  if (const auto problem = user.empty() ? std::nullopt : guest.check_user(user)) {
    throw bad_argument("user", "cannot be used: " + *problem);
  }
}

std::optional<TestRunner> find_runner(const std::string& folder, Guest& guest, const Settings& settings) {
  std::set<std::string> names;
  auto entries_left = settings.max_project_files;
  std::vector<std::string> folders{folder};
  for (const auto* tests : kTestFolders) folders.push_back(join_path(folder, tests));
  guest.list(folders, [&](const FileInfo& file) {
    if (--entries_left < 0) throw workspace::too_many_files(settings);
    if (file.kind != FileKind::folder) names.insert(file.path.substr(folder.empty() ? 0 : folder.size() + 1));
  });
  return detect_test_runner(names, [&](const std::string& name) {
    std::string text;
    guest.read(join_path(folder, name), Links::refuse, kMiB, [&](std::string_view bytes) { text += bytes; });
    return text;
  });
}

}  // namespace

Pending<Done> check_runnable(Actor& parent, const Experiment& experiment, const Job& job) {
  if (job.workdir.empty() && job.user.empty())
    return {parent, [](const Reply<Done>& reply) { reply(Done{}); }};
  return in_sandbox(parent, experiment, [workdir = job.workdir, user = job.user](Guest& guest) {
    require_workdir(workdir, guest);
    require_user(user, guest);
  });
}

Pending<Job> plan_tests(Actor& parent, const Experiment& experiment, const RunTests& request) {
  return in_sandbox(parent, experiment, [experiment, request, &settings = parent.settings()](Guest& guest) {
    const auto folder = require_workdir(choose_workdir(request.workdir, experiment), guest);
    const auto runner = find_runner(folder, guest, settings);
    JobWish wish = request;
    if (!is_given(wish.command)) wish.command = experiment.test_command;
    if (!wish.command && runner) wish.command = runner->command;
    if (!wish.command) {
      throw Error(
          ErrorCode::no_test_runner,
          fmt::format("No test runner was found in {}. Pass the test command as 'command', or the folder "
                      "of the package to test as 'workdir'.",
                      join_path(experiment.workspace_path, folder)),
          {{"experiment_id", experiment.id}});
    }
    auto job = plan_job(wish, JobKind::test, experiment, settings);
    job.workdir = folder;
    if (runner) job.runner = runner->framework;
    return job;
  });
}

}  // namespace sandbox::actors

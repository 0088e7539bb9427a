#include "actors/flows/job_planning.hpp"

#include <set>

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "core/base/bad_argument.hpp"
#include "core/base/paths.hpp"
#include "project/environment/toolchains/folder.hpp"
#include "project/files/too_many_files.hpp"
#include "project/results/test_report/command/default_command.hpp"
#include "project/results/test_report/runner.hpp"
#include "project/results/test_results.hpp"
#include "store/tables/test_runs.hpp"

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

std::optional<TestRunner> find_runner(const std::string& folder, Guest& guest, const Settings& settings) {
  std::set<std::string> names;
  auto entries_left = settings.max_project_files;
  Strings folders{folder};
  for (const auto* tests : kTestFolders) folders.push_back(join_path(folder, tests));
  guest.list(folders, [&](const FileInfo& file) {
    if (--entries_left < 0) throw project::too_many_files(settings);
    if (file.kind != FileKind::folder) names.insert(file.path.substr(folder.empty() ? 0 : folder.size() + 1));
  });
  return detect_test_runner(names, [&](const std::string& name) {
    std::string text;
    guest.read(join_path(folder, name), Links::refuse, kMiB, [&](std::string_view bytes) { text += bytes; });
    return text;
  });
}

/// The folders directly in `top` that have tests, apart from examples and the like.
Strings tested_folders_in(const std::string& top, Guest& guest, const Settings& settings) {
  constexpr std::size_t kMostFolders = 50;
  Strings folders;
  guest.list({top}, [&](const FileInfo& file) {
    if (file.kind == FileKind::folder && folders.size() < kMostFolders &&
        !environment::is_aside(std::string(base_name(file.path))))
      folders.push_back(file.path);
  });
  std::erase_if(folders, [&](const std::string& folder) { return !find_runner(folder, guest, settings); });
  std::ranges::sort(folders);
  return folders;
}

std::optional<test_report::EarlierRun> find_earlier_command(const std::vector<Job>& runs,
                                                            const std::string& folder,
                                                            const std::optional<TestRunner>& runner,
                                                            Guest& guest) {
  std::vector<test_report::EarlierRun> earlier;
  for (const auto& run : runs) {
    if (run.workdir == folder) earlier.push_back({run.command, run.test_summary->total.value_or(0)});
  }
  if (earlier.empty()) return std::nullopt;
  return test_report::choose_default_command(earlier, runner ? std::optional(runner->command) : std::nullopt,
                                             project::read_package_json(folder, guest));
}

Job plan_test_job(const Experiment& experiment, JobWish wish, const std::vector<Job>& earlier_runs,
                  Guest& guest, const Settings& settings) {
  const auto folder = require_workdir(choose_workdir(wish.workdir, experiment), guest);
  const auto runner = find_runner(folder, guest, settings);
  if (!is_given(wish.command)) wish.command = experiment.test_command;
  const auto earlier =
      wish.command ? std::nullopt : find_earlier_command(earlier_runs, folder, runner, guest);
  if (earlier) wish.command = earlier->command;
  if (!wish.command && runner) wish.command = runner->command;
  if (!wish.command) {
    const auto below = tested_folders_in(folder, guest, settings);
    if (below.size() == 1) {
      wish.workdir = below.front();
      auto job = plan_test_job(experiment, std::move(wish), earlier_runs, guest, settings);
      job.warnings.push_back(fmt::format("The tests ran in {}, the only folder in which a runner was found.",
                                         printable(job.workdir)));
      return job;
    }
    throw Error(
        ErrorCode::no_test_runner,
        fmt::format("No test runner was found in {}. Pass the test command as 'command', or the folder "
                    "of the package to test as 'workdir'{}.",
                    join_path(experiment.workspace_path, folder),
                    below.empty() ? "" : ": " + printable(some_of(below))),
        {{"experiment_id", experiment.id}});
  }
  auto job = plan_job(wish, JobKind::test, experiment, settings);
  job.workdir = folder;
  if (runner && !earlier) job.runner = runner->framework;
  if (experiment.root_notice) job.warnings.push_back(*experiment.root_notice);
  if (earlier) {
    job.warnings.push_back(fmt::format(
        "This repeats an earlier command, which counted {}. If that is not the whole suite, pass 'command'.",
        counted(earlier->tests, "test")));
  }
  return job;
}

}  // namespace

Task<> check_runnable(Actor& self, const Experiment& experiment, const Job& job) {
  if (!job.service.empty() || (job.workdir.empty() && job.user.empty())) co_return;
  co_await in_sandbox(self, experiment, [workdir = job.workdir, user = job.user](Guest& guest) {
    require_workdir(workdir, guest);
    if (const auto problem = user.empty() ? std::nullopt : guest.check_user(user)) {
      throw bad_argument("user", "cannot be used: " + *problem);
    }
  });
}

Task<Job> plan_tests(Actor& self, const Experiment& experiment, const RunTests& request) {
  std::vector<Job> earlier_runs;
  if (!is_given(request.command) && !experiment.test_command) {
    earlier_runs = co_await self.read_store(store::load_test_runs, experiment.id);
  }
  co_return co_await in_sandbox(self, experiment, [=, &settings = self.settings()](Guest& guest) {
    return plan_test_job(experiment, request, earlier_runs, guest, settings);
  });
}

}  // namespace sandbox::actors

#include "actors/flows/replay.hpp"

#include <list>

#include <fmt/format.h>
#include <re2/re2.h>

#include "actors/flows/environments/planning.hpp"
#include "actors/flows/history.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/queries.hpp"
#include "actors/flows/stored_contents.hpp"
#include "actors/flows/visits.hpp"
#include "core/base/base64.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/paths.hpp"
#include "store/tables/applies.hpp"
#include "store/tables/jobs.hpp"
#include "store/tables/replays.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using store::OriginalWrite;

/// A server gets as long to come up as it had in the original, but not all the time that an agent took to
/// think.
constexpr std::chrono::milliseconds kLongestLead = 30s;

struct Original {
  /// Oldest first, ending in the original itself.
  std::vector<Experiment> lineage;
  Strings includes;
};

Original load_original(Database& database, const std::string& id) {
  Original original{store::load_lineage(database, id)};
  require_history(original.lineage.back());
  if (auto baseline = store::load_first_baseline(database, id))
    original.includes = baseline->rules.choice.include;
  return original;
}

/// What a replay cannot have as the original had it.
Strings caveats_of(const Original& original) {
  Strings caveats;
  const auto& last = original.lineage.back();
  for (const auto& it : original.lineage) {
    if (it.network_mode == NetworkMode::none ||
        (it.network_mode == last.network_mode && it.allowed_hosts == last.allowed_hosts))
      continue;
    caveats.push_back(fmt::format(
        "Its history begins in {}, which had another network ({}), so downloads in those steps may fail.",
        it.id, name_of(it.network_mode)));
  }
  if (!original.includes.empty()) {
    caveats.push_back("Any ignored files that include brought in were not stored, and are missing: " +
                      abbreviate(join(original.includes, ", "), 200) + ".");
  }
  return caveats;
}

Task<> repeat_sync(Actor& self, const Experiment& experiment, StepKind kind, const OriginalWrite& original) {
  struct Stored {
    Baseline own;
    MergeBases bases;
    Baseline target;
  };
  const auto lease = co_await lease_contents(self);
  const auto stored = co_await self.write_store([id = experiment.id, from = original.from_baseline,
                                                 to = original.to_baseline](Database& database) {
    // For a replay of this replay.
    store::copy_merge_bases(database, from, id);
    auto target = store::load_baseline(database, to).value();
    // The replay has its own of what came with the image or the environment.
    std::erase_if(target.entries, [](const BaselineEntry& entry) { return entry.from_image; });
    return std::make_shared<const Stored>(Stored{store::load_baseline(database, id).value(),
                                                 store::load_merge_bases(database, from), std::move(target)});
  });
  auto synced = co_await in_sandbox(self, experiment, [=, &context = self.context()](Guest& guest) {
    const auto deleted = split(original.content, '\0');
    return project::repeat_sync(
        {experiment, stored->own, stored->bases,
         kind == StepKind::reset ? project::MergeKind::reset : project::MergeKind::sync},
        stored->target, {deleted.begin(), deleted.end()}, guest, context.state, context.settings);
  });
  if (!synced.baseline) {
    throw Error(
        ErrorCode::invalid_state_transition,
        fmt::format("Nothing was merged: {}.", project::describe_conflicts(synced.outcome.conflicts)));
  }
  co_await sync_history(self, experiment, stored->own.history, {stored->target.history}, synced);
  co_await record_sync(self, kind, std::move(synced));
}

Task<> repeat_write(Actor& self, const Experiment& experiment, StepKind kind, const OriginalWrite& original) {
  const Visit visit{experiment, true};
  const auto path = join_path(experiment.workspace_path, original.path);
  if (kind == StepKind::write) {
    co_await perform(self, visit,
                     WriteFile{experiment.id, path, to_base64(original.content, Base64::standard),
                               project::Encoding::base64});
  } else if (kind == StepKind::edit) {
    co_await perform(
        self, visit,
        EditFile{{original.old_text, original.content, original.replace_all}, experiment.id, path});
  } else {
    co_await repeat_sync(self, experiment, kind, original);
  }
}

/// Looks for a lone `&`. A wrong yes only costs time.
bool may_leave_a_process(const Job& job) {
  static const RE2 ampersand("[^&<>|]&([^&>]|$)", RE2::Latin1);
  return RE2::PartialMatch(job.command, ampersand);
}

Job plan_again(const Job& original, const Experiment& experiment, const Settings& settings) {
  auto job =
      plan_job({.command = original.argv.empty() ? std::optional(original.command) : std::nullopt,
                .argv = original.argv,
                .timeout = original.timeout_seconds,
                .workdir = original.service.empty() ? join_path(experiment.workspace_path, original.workdir)
                                                    : original.workdir,
                .input = original.input,
                .user = settings.sandbox_user && !original.service.empty() ? "" : original.user,
                .service = original.service},
               original.kind, experiment, settings);
  job.runner = original.runner;
  return job;
}

/// Jobs overlap here as they did in the original: before each step, only those that had ended by then are
/// awaited.
class Replayer {
 public:
  Replayer(Actor& self, const ExperimentAddress& owner, const Experiment& experiment, const Caller& caller)
      : self_(self), owner_(owner), experiment_(experiment), caller_(caller) {}

  Task<> run() {
    const auto [steps, created_at] = co_await self_.read_store(
        [id = experiment_.id, original = experiment_.replay_of.value()](Database& database) {
          const auto first = store::load_lineage(database, original).front();
          return std::pair(store::load_replay_steps(database, id), first.created_at);
        });
    if (experiment_.entrypoint_job) latest_service_ = {created_at, self_.now()};
    for (const auto& step : steps) {
      const auto progress = fmt::format("Replaying step {} of {}", step.index + 1, steps.size());
      co_await (is_job(step.kind) ? start_job(step, progress) : write(step, progress));
    }
    co_await reach(Timestamp::max());
  }

 private:
  /// When something began, in the original and here.
  struct Start {
    Timestamp then;
    Instant now;

    Instant catches_up_with(Timestamp time) const {
      return now + (std::min(time, then + kLongestLead) - then);
    }
  };

  struct Unfinished {
    ReplayStep step;
    Job original;
    Start start;
    /// What is yet to be typed.
    std::vector<JobInput> inputs;

    Timestamp next_event_at() const { return inputs.empty() ? ended_at() : inputs.front().at; }
    Instant next_event_due() const {
      return inputs.empty() ? may_end_at() : start.catches_up_with(inputs.front().at);
    }
    Timestamp ended_at() const {
      return original.finished() ? start.then + std::chrono::milliseconds(original.duration_ms.value_or(0))
                                 : Timestamp::max();
    }
    /// One that was cut short is so again, after as long.
    Instant may_end_at() const {
      return was_cut_short(original) ? start.catches_up_with(original.finished() ? ended_at() : start.then)
                                     : Instant();
    }
  };

  Task<> start_job(ReplayStep step, const std::string& progress) {
    auto original = co_await self_.read_store(store::load_original_job, step);
    co_await reach(original.created_at);
    caller_.report(progress);
    const auto job = co_await result_of(submit(original));
    if (!job) {
      co_await record_outcome(step, job.error());
      co_return;
    }
    step.job_id = job->id;
    if (original.is_lasting() && (!original.finished() || original.error == kEndedWithSandbox)) {
      latest_service_ = {original.created_at, self_.now()};
      co_await record_outcome(step, std::nullopt);
      co_return;
    }
    auto inputs = co_await self_.read_store(store::load_job_inputs, original.id);
    original.out = original.err = {};
    unfinished_.push_back({step,
                           original,
                           {original.started_at.value_or(original.created_at), self_.now()},
                           std::move(inputs)});
  }

  Task<Job> submit(const Job& original) {
    co_return co_await self_.ask(
        owner_, RunDuringCreation{experiment_, plan_again(original, experiment_, self_.settings()), true});
  }

  Task<> write(ReplayStep step, const std::string& progress) {
    const auto original = co_await self_.read_store(store::load_original_write, step);
    co_await reach(original.at);
    caller_.report(progress);
    const auto written = co_await result_of(repeat_write(self_, experiment_, step.kind, original));
    co_await record_outcome(step, written ? std::nullopt : std::optional(written.error()));
  }

  /// Brings what runs to where it was at that time of the original.
  Task<> reach(Timestamp time) {
    for (;;) {
      if (caller_.cancellation.stop_requested())
        throw Error(ErrorCode::experiment_destroyed, "It was cancelled.");
      const auto next = std::ranges::min_element(unfinished_, {}, &Unfinished::next_event_at);
      const bool has_event = next != unfinished_.end() && next->next_event_at() <= time;
      const auto due = has_event ? next->next_event_due() : when_all_catch_up(time);
      if (due > self_.now()) {
        // In short pauses, so that a destroy need not wait.
        co_await self_.sleep_until(std::min(due, self_.now() + 250ms));
      } else if (has_event && !next->inputs.empty()) {
        co_await type_next(*next);
      } else if (has_event) {
        co_await finish(*next);
        unfinished_.erase(next);
      } else {
        co_return;
      }
    }
  }

  Instant when_all_catch_up(Timestamp time) const {
    auto due =
        latest_service_ && time != Timestamp::max() ? latest_service_->catches_up_with(time) : Instant();
    for (const auto& job : unfinished_) due = std::max(due, job.start.catches_up_with(time));
    return due;
  }

  /// A job that takes no more has ended otherwise than the original, which its step then tells.
  Task<> type_next(Unfinished& job) {
    QueryJob exchange{.job_id = *job.step.job_id,
                      .intent = Intent::exchange,
                      .wait_seconds = 10,
                      .input = job.inputs.front()};
    job.inputs.erase(job.inputs.begin());
    co_await result_of(self_.ask(owner_, exchange, {.cancellation = caller_.cancellation}));
  }

  Task<> finish(Unfinished& job) {
    const bool is_cut = was_cut_short(job.original);
    const auto again =
        co_await self_.ask(owner_, QueryJob{*job.step.job_id, is_cut ? Intent::cancel : Intent::attend},
                           {.cancellation = caller_.cancellation});
    if (!is_cut && may_leave_a_process(job.original)) latest_service_ = {job.ended_at(), self_.now()};
    compare_jobs(job.original, again, job.step);
    co_await record(job.step);
  }

  Pending<Done> record_outcome(ReplayStep step, const std::optional<Error>& failure) {
    step.same = !failure;
    if (failure) step.note = abbreviate(failure->message, 600);
    return record(step);
  }

  Pending<Done> record(const ReplayStep& step) {
    return self_.write_store(store::update_replay_step, experiment_.id, step);
  }

  Actor& self_;
  const ExperimentAddress& owner_;
  const Experiment& experiment_;
  const Caller& caller_;
  std::list<Unfinished> unfinished_;
  /// A lasting job, or what a job has left running.
  std::optional<Start> latest_service_;
};

}  // namespace

Task<Created> perform(Actor& self, const ReplayExperiment& request, const Caller& caller) {
  // This waits for the original's creation, and for the calls that were made on it earlier.
  co_await self.ask_experiment(Recover{request.original_id}, caller);
  const auto original = co_await self.read_store(load_original, request.original_id);
  for (const auto& it : original.lineage) {
    if (it.project_path) check_project_root(*it.project_path, self.settings());
  }
  auto plan = plan_replay(original.lineage.back(), request, self.settings());
  append(plan.experiment.warnings, caveats_of(original));
  co_await plan_environment(self, plan);
  co_return co_await self.ask(self.runtime().registry(), Enrol{std::move(plan)}, caller);
}

Task<> replay_history(Actor& self, const ExperimentAddress& owner, const Experiment& replay,
                      const Caller& caller) {
  co_await Replayer(self, owner, replay, caller).run();
}

}  // namespace sandbox::actors

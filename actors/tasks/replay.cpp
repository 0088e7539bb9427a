#include "actors/tasks/replay.hpp"

#include <list>

#include <fmt/format.h>
#include <re2/re2.h>

#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "core/paths.hpp"
#include "core/text.hpp"
#include "store/applies.hpp"
#include "store/replays.hpp"
#include "store/trees.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using store::Database;
using store::OriginalWrite;
using Intent = QueryJob::Intent;

/// A server gets as long to come up as it had in the original, but not all the time that an agent took to
/// think.
constexpr std::chrono::milliseconds kLongestLead = 30s;

/// Turns any success into `Done`.
template <class T>
Reply<T> ignoring_value(const Reply<Done>& reply) {
  return Reply<T>([reply](const Result<T>& result) { result ? reply(Done{}) : reply.fail(result.error()); });
}

void repeat_sync(Actor& self, const Experiment& experiment, StepKind kind, const OriginalWrite& original,
                 const Reply<Done>& reply) {
  struct Stored {
    Baseline own;
    MergeBases bases;
    Baseline target;
  };
  const auto load = [id = experiment.id, from = original.from_baseline,
                     to = original.to_baseline](Database& database) {
    // For a replay of this replay.
    store::copy_merge_bases(database, from, id);
    return std::make_shared<const Stored>(Stored{store::load_baseline(database, id).value(),
                                                 store::load_merge_bases(database, from),
                                                 store::load_baseline(database, to).value()});
  };
  const auto merge = [=, &self,
                      &context = self.runtime().context()](const std::shared_ptr<const Stored>& stored) {
    in_sandbox(self, experiment, [=, &context](Guest& guest) {
      const auto deleted = split(original.content, '\0');
      return workspace::repeat_sync(
          {experiment, stored->own, stored->bases,
           kind == StepKind::reset ? workspace::MergeKind::reset : workspace::MergeKind::sync},
          stored->target, {deleted.begin(), deleted.end()}, guest, context.state, context.settings);
    }).then(reply, [=, &self](workspace::Synced synced) {
      if (!synced.baseline) {
        throw Error(
            ErrorCode::invalid_state_transition,
            fmt::format("Nothing was merged: {}.", workspace::describe_conflicts(synced.outcome.conflicts)));
      }
      record_sync(self, kind, std::move(synced)).answer(ignoring_value<SyncOutcome>(reply));
    });
  };
  lease_contents(self).then(reply, [=, &self](ContentsLease lease) {
    self.keep(std::move(lease));
    self.write_store(load).then(reply, merge);
  });
}

void repeat_write(Actor& self, const Experiment& experiment, StepKind kind, const OriginalWrite& original,
                  const Reply<Done>& reply) {
  const Visit visit{experiment, true};
  const auto path = join_path(experiment.workspace_path, original.path);
  if (kind == StepKind::write) {
    perform(self, visit, WriteFile{experiment.id, path, original.content}, ignoring_value<Written>(reply));
  } else if (kind == StepKind::edit) {
    perform(self, visit,
            EditFile{{original.old_text, original.content, original.replace_all}, experiment.id, path},
            ignoring_value<Edited>(reply));
  } else {
    repeat_sync(self, experiment, kind, original, reply);
  }
}

/// Looks for a lone `&`. A wrong yes only costs time.
bool may_leave_a_process(const Job& job) {
  static const RE2 ampersand("[^&<>|]&([^&>]|$)", RE2::Latin1);
  return RE2::PartialMatch(job.command, ampersand);
}

Job plan_again(const Job& original, const Experiment& experiment, const Settings& settings) {
  auto job = plan_job({.command = original.argv.empty() ? std::optional(original.command) : std::nullopt,
                       .argv = original.argv,
                       .timeout = original.timeout_seconds,
                       .workdir = join_path(experiment.workspace_path, original.workdir),
                       .input = original.input,
                       .user = original.user},
                      original.kind, experiment, settings);
  job.runner = original.runner;
  return job;
}

/// Jobs overlap here as they did in the original: before each step, only those that had ended by then are
/// awaited. Its steps keep it alive, each through the continuation that leads to the next.
class Replayer : public std::enable_shared_from_this<Replayer> {
 public:
  Replayer(Actor& self, ExperimentAddress owner, Experiment experiment, Reply<Done> done)
      : self_(self), owner_(std::move(owner)), experiment_(std::move(experiment)), done_(std::move(done)) {}

  void start() {
    const auto load = [id = experiment_.id, original = experiment_.replay_of.value()](Database& database) {
      const auto first = store::load_lineage(database, original).front();
      return std::pair(store::load_replay_steps(database, id), first.created_at);
    };
    self_.read_store(load).then(
        done_, [self = shared_from_this()](std::pair<std::vector<ReplayStep>, Timestamp> loaded) {
          self->steps_ = std::move(loaded.first);
          if (self->experiment_.entrypoint_job) self->latest_service_ = {loaded.second, self->self_.now()};
          self->next();
        });
  }

 private:
  using Continuation = std::function<void()>;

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

    Timestamp ended_at() const {
      return original.finished() ? start.then + std::chrono::milliseconds(original.duration_ms.value_or(0))
                                 : Timestamp::max();
    }
  };

  void next() {
    const auto self = shared_from_this();
    if (position_ == steps_.size()) return reach(Timestamp::max(), [self] { self->done_(Done{}); });
    const auto step = steps_[position_++];
    const auto report = [self, step] {
      self->done_.caller().report(
          fmt::format("Replaying step {} of {}", step.index + 1, self->steps_.size()));
    };
    if (is_job(step.kind)) {
      self_.read_store([step](Database& database) { return store::load_original_job(database, step); })
          .then(done_, [=](const Job& original) {
            self->reach(original.created_at, [=] {
              report();
              self->start_job(step, original);
            });
          });
    } else {
      self_.read_store([step](Database& database) { return store::load_original_write(database, step); })
          .then(done_, [=](const OriginalWrite& original) {
            self->reach(original.at, [=] {
              report();
              self->write(step, original);
            });
          });
    }
  }

  /// Brings what runs to where it was at that time of the original.
  void reach(Timestamp time, const Continuation& then) {
    if (done_.caller().cancellation.stop_requested())
      throw Error(ErrorCode::experiment_destroyed, "It was cancelled.");
    const auto again = [self = shared_from_this(), time, then] { self->reach(time, then); };
    const auto over = std::ranges::min_element(unfinished_, {}, &Unfinished::ended_at);
    if (over != unfinished_.end() && over->ended_at() <= time) {
      const auto job = std::move(*over);
      unfinished_.erase(over);
      return finish(job, again);
    }
    auto due =
        latest_service_ && time != Timestamp::max() ? latest_service_->catches_up_with(time) : Instant();
    for (const auto& job : unfinished_) due = std::max(due, job.start.catches_up_with(time));
    due > self_.now() ? pause_until(due, again) : then();
  }

  /// In short pauses, so that a destroy need not wait.
  void pause_until(Instant due, const Continuation& then) {
    self_.at(std::min(due, self_.now() + 250ms), [done = done_, then] { attempt(done, then); });
  }

  void start_job(ReplayStep step, Job original) {
    const auto submit = [&](const Reply<Job>& reply) {
      send(owner_, RunDuringCreation{experiment_, plan_again(original, experiment_, self_.settings()), true},
           reply);
    };
    original.out = original.err = {};
    Pending<Job>(self_, submit)
        .always([self = shared_from_this(), step, original](const Result<Job>& job) mutable {
          if (!job) return self->record_and_go_on(step, job.error());
          step.job_id = job->id;
          self->unfinished_.push_back(
              {step, original, {original.started_at.value_or(original.created_at), self->self_.now()}});
          self->next_or_fail();
        });
  }

  /// One that was cut short is so again, after as long.
  void finish(const Unfinished& job, const Continuation& then) {
    const auto self = shared_from_this();
    const auto conclude = [=](Intent intent) {
      self->self_.ask(self->owner_, QueryJob{*job.step.job_id, intent})
          .on_behalf_of({.cancellation = self->done_.caller().cancellation})
          .then(self->done_, [=](const Job& again) {
            auto step = job.step;
            if (!was_cut_short(job.original) && may_leave_a_process(job.original))
              self->latest_service_ = {job.ended_at(), self->self_.now()};
            compare_jobs(job.original, again, step);
            self->record(step, then);
          });
    };
    if (!was_cut_short(job.original)) return conclude(Intent::attend);
    const auto due = job.start.catches_up_with(job.original.finished() ? job.ended_at() : job.start.then);
    if (due <= self_.now()) return conclude(Intent::cancel);
    unfinished_.push_front(job);
    pause_until(due, then);
  }

  void write(const ReplayStep& step, const OriginalWrite& original) {
    self_
        .task<Done>(
            name_of(step.kind),
            [experiment = experiment_, kind = step.kind, original](Actor& task, const Reply<Done>& reply) {
              repeat_write(task, experiment, kind, original, reply);
            })
        .always([self = shared_from_this(), step](const Result<Done>& written) {
          self->record_and_go_on(step, written ? std::nullopt : std::optional(written.error()));
        });
  }

  void record_and_go_on(ReplayStep step, const std::optional<Error>& failure) {
    step.same = !failure;
    if (failure) step.note = abbreviate(failure->message, 600);
    record(step, [self = shared_from_this()] { self->next(); });
  }

  void record(const ReplayStep& step, const Continuation& then) {
    self_
        .write_store([id = experiment_.id, step](Database& database) {
          store::update_replay_step(database, id, step);
        })
        .then(done_, [then](Done /*stored*/) { then(); });
  }

  void next_or_fail() {
    attempt(done_, [this] { next(); });
  }

  Actor& self_;
  ExperimentAddress owner_;
  Experiment experiment_;
  Reply<Done> done_;
  std::vector<ReplayStep> steps_;
  std::size_t position_ = 0;
  std::list<Unfinished> unfinished_;
  /// The entrypoint, or what a job has left running.
  std::optional<Start> latest_service_;
};

}  // namespace

Pending<Done> replay_history(Actor& self, const ExperimentAddress& owner, const Experiment& replay) {
  return {self, [&self, owner, replay](Reply<Done> done) {
            std::make_shared<Replayer>(self, owner, replay, std::move(done))->start();
          }};
}

}  // namespace sandbox::actors

#include "actors/tasks/provision.hpp"

#include <fmt/format.h>

#include "actors/tasks/job_planning.hpp"
#include "actors/tasks/recovery.hpp"
#include "actors/tasks/replay.hpp"
#include "actors/tasks/snapshots.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "store/applies.hpp"
#include "store/experiments.hpp"
#include "store/file_writes.hpp"
#include "store/jobs.hpp"
#include "store/replays.hpp"
#include "store/snapshots.hpp"
#include "store/trees.hpp"
#include "workspace/enclosing_root.hpp"
#include "workspace/inheritance.hpp"

namespace sandbox::actors {
namespace {

/// Its steps keep it alive, each through the continuation that leads to the next.
class Provisioner : public std::enable_shared_from_this<Provisioner> {
 public:
  Provisioner(Actor& self, ExperimentAddress parent, const ExperimentPlan& plan, Reply<Experiment> done)
      : self_(self),
        parent_(std::move(parent)),
        experiment_(plan.experiment),
        environment_(plan.environment),
        choice_(plan.files),
        runs_entrypoint_(plan.run_entrypoint),
        takes_current_tree_(plan.takes_current_tree),
        takes_over_(plan.takes_over),
        spare_(plan.spare),
        done_(std::move(done)),
        engine_holds_objects_(spare_ != nullptr) {}

  void start() {
    if (!experiment_.snapshot_id) return find_baseline();
    done_.caller().report("Waiting for the copy of its files");
    continue_with(await_snapshot(self_, *experiment_.snapshot_id).on_behalf_of(done_.caller()),
                  &Provisioner::accept_snapshot);
  }

 private:
  struct Chosen {
    workspace::Selection selection;
    std::optional<std::string> root_notice;
  };

  template <class T>
  void continue_with(Pending<T> pending, void (Provisioner::*step)(T)) {
    std::move(pending).always([self = shared_from_this(), step](Result<T> result) {
      if (!result) return self->abandon(result.error());
      if (self->done_.caller().cancellation.stop_requested()) return self->abandon(self->cancelled());
      try {
        (*self.*step)(std::move(*result));
      } catch (const Error& error) {
        self->abandon(error);
      }
    });
  }

  void accept_snapshot(Snapshot snapshot) {
    // Nobody else is told of one that was made for forks.
    if (!snapshot.name && snapshot.is_retired) warn(snapshot.warnings);
    find_baseline();
  }

  void find_baseline() {
    // A read-only workspace has no baseline, and gets the project as it is now.
    if (experiment_.is_bind_mounted() || (!experiment_.snapshot_id && !experiment_.replay_of)) {
      return choose_files(std::nullopt);
    }
    continue_with(self_.read_store([experiment = experiment_](store::Database& database) {
      return experiment.snapshot_id ? store::load_snapshot_baseline(database, *experiment.snapshot_id)
                                    : store::load_first_baseline(database, *experiment.replay_of);
    }),
                  &Provisioner::choose_files);
  }

  void choose_files(std::optional<Baseline> inherited) {
    if (inherited) {
      inherited_ = std::make_shared<Baseline>(std::move(*inherited));
      return continue_with(self_.offload([experiment = experiment_, baseline = inherited_,
                                          &context = self_.runtime().context()] {
        workspace::check_still_allowed(experiment, *baseline, context.state, context.settings);
        return Chosen{.root_notice = workspace::notice_of_enclosing_root(experiment, context.settings)};
      }),
                           &Provisioner::fetch_image);
    }
    done_.caller().report("Choosing the project's files");
    continue_with(self_.offload([experiment = experiment_, choice = choice_, &settings = self_.settings()] {
      return Chosen{workspace::select_files(experiment, choice, settings),
                    workspace::notice_of_enclosing_root(experiment, settings)};
    }),
                  &Provisioner::fetch_image);
  }

  void fetch_image(Chosen chosen) {
    selection_ = std::move(chosen.selection);
    experiment_.root_notice = chosen.root_notice;
    if (chosen.root_notice) warn({*chosen.root_notice});
    if (experiment_.snapshot_id) return create_sandbox({});
    const auto ensure = [this](Reply<Done> reply) {
      // A pull can take minutes, and others may want it, so a cancellation only stops the waiting.
      on_cancellation_.emplace(done_.caller().cancellation,
                               [reply, error = cancelled()] { reply.fail(error); });
      send(self_.runtime().docker_client(), EnsureImage{experiment_.base_image},
           Reply<Done>(Reply<Done>::Receiver(reply), {.on_progress = done_.caller().on_progress}));
    };
    continue_with(Pending<Done>(self_, ensure), &Provisioner::create_sandbox);
  }

  void create_sandbox(Done /*image*/) {
    done_.caller().report("Starting the sandbox");
    engine_holds_objects_ = true;
    SandboxSpec spec{.experiment = experiment_,
                     .environment = environment_,
                     .takes_over = takes_over_,
                     .runs_entrypoint = runs_entrypoint_,
                     .progress = done_.caller().on_progress,
                     .cancellation = done_.caller().cancellation};
    if (experiment_.is_bind_mounted()) {
      spec.fill_workspace =
          [root = *experiment_.project_path, copy = read_only_copy_, progress = spec.progress,
           selection = std::make_shared<workspace::Selection>(std::move(selection_))](Guest& guest) {
            *copy = workspace::copy_for_reading(root, *selection, guest, progress);
          };
    }
    continue_with(
        self_.ask(self_.runtime().docker_client(), CreateSandbox{std::move(spec), std::move(spare_)}),
        &Provisioner::accept_sandbox);
  }

  void accept_sandbox(NewSandbox made) {
    experiment_.sandbox = made.sandbox;
    experiment_.limits = made.limits;
    warn(made.warnings);
    if (runs_entrypoint_) {
      entrypoint_ = plan_entrypoint(made.entrypoint, experiment_);
      experiment_.entrypoint_job = entrypoint_->id;
    }
    if (experiment_.is_bind_mounted()) {
      return check_workdir(std::move(*read_only_copy_));
    }
    if (experiment_.identifier) return check_workdir({.baseline = {.rules = selection_.rules}});
    guest_ = made.guest;
    continue_with(lease_contents(self_),
                  inherited_ ? &Provisioner::inherit_files : &Provisioner::copy_project);
  }

  void copy_project(ContentsLease lease) {
    lease_ = std::move(lease);
    done_.caller().report("Copying the project", 0);
    continue_with(
        self_.offload([root = experiment_.project_path.value_or(""), selection = std::move(selection_),
                       guest = guest_, progress = done_.caller().on_progress,
                       &context = self_.runtime().context()]() mutable {
          return workspace::import_project(root, std::move(selection), *guest, context.state,
                                           context.settings, progress);
        }),
        &Provisioner::check_workdir);
  }

  void inherit_files(ContentsLease lease) {
    lease_ = std::move(lease);
    continue_with(
        self_.offload([experiment = experiment_, resets = takes_current_tree_, baseline = inherited_,
                       guest = guest_, &context = self_.runtime().context()] {
          return workspace::inherit_files(experiment, std::move(*baseline), resets, *guest, context.state,
                                          context.settings);
        }),
        &Provisioner::note_reset);
  }

  void note_reset(workspace::Inherited inherited) {
    if (inherited.reset) reset_ = std::make_shared<const workspace::Synced>(std::move(*inherited.reset));
    check_workdir(std::move(inherited.import));
  }

  void check_workdir(workspace::Import import) {
    if (experiment_.project_path) experiment_.files_copied = import.files_copied;
    experiment_.skipped = std::move(import.skipped);
    warn(import.warnings);
    baseline_ = std::make_shared<const Baseline>(std::move(import.baseline));
    // One of its steps may make the folder.
    if (experiment_.replay_of) return record({});
    continue_with(check_runnable(self_, experiment_, {.workdir = experiment_.workdir}), &Provisioner::record);
  }

  void record(Done /*checked*/) {
    self_
        .write_store([experiment = experiment_, baseline = baseline_, reset = reset_,
                      entrypoint = entrypoint_](store::Database& database) {
          store::update_experiment(database, experiment);
          store::note_use(database, experiment.id);
          if (!experiment.is_bind_mounted()) store::add_baseline(database, experiment.id, *baseline);
          if (experiment.snapshot_id && !experiment.is_bind_mounted() && !reset) {
            store::inherit_merge_bases(database, *experiment.snapshot_id, experiment.id);
          }
          if (reset)
            store::record_sync(database, StepKind::reset, *reset->baseline, reset->changes, reset->outcome);
          if (entrypoint) store::add_job(database, *entrypoint);
        })
        .always([self = shared_from_this()](Result<Done> stored) {
          if (stored) return self->start_entrypoint();
          if (!self->takes_over_ || self->done_.caller().cancellation.stop_requested()) {
            return self->abandon(stored.error());
          }
          // The old container is gone, so retry the write or keep the sandbox, but never destroy the only
          // copy.
          if (!may_pass(stored.error())) return self->done_.fail(stored.error());
          self->self_.after(std::chrono::seconds(1), [self] { self->record(Done{}); });
        });
  }

  /// Before the setup commands, which may need it. If this fails, the next call tries again.
  void start_entrypoint() {
    lease_.reset();
    baseline_.reset();
    reset_.reset();
    self_.ask(parent_, StartEntrypoint{experiment_})
        .always([self = shared_from_this()](const Result<Done>& /*started*/) {
          self->experiment_.replay_of ? self->run_replay() : self->run_setup(0);
        });
  }

  void run_replay() {
    replay_history(self_, parent_, experiment_)
        .on_behalf_of(done_.caller())
        .always([self = shared_from_this()](const Result<Done>& done) {
          if (!done) self->experiment_.error = "The replay stopped early. " + done.error().message;
          self->done_(self->experiment_);
        });
  }

  void run_setup(std::size_t index) {
    const auto& commands = experiment_.setup_commands;
    if (index == commands.size()) return done_(experiment_);
    done_.caller().report(fmt::format("Running setup command {} of {}", index + 1, commands.size()));
    const auto setup = plan_job({.command = commands[index]}, JobKind::setup, experiment_, self_.settings());
    self_.ask(parent_, RunDuringCreation{experiment_, setup})
        .on_behalf_of(done_.caller())
        .always([self = shared_from_this(), index](const Result<Job>& job) {
          job && job->exit_code == 0 ? self->run_setup(index + 1) : self->stop_setup(index, job);
        });
  }

  void stop_setup(std::size_t index, const Result<Job>& job) {
    const auto cause = !job ? job.error().message
                       : job->exit_code
                           ? fmt::format("It exited with {}; get_job_result with job_id {} has its output.",
                                         *job->exit_code, job->id)
                           : job->error.value_or("");
    experiment_.error =
        fmt::format("Setup command {} of {} failed ('{}'). {}", index + 1, experiment_.setup_commands.size(),
                    abbreviate(experiment_.setup_commands[index], 80), cause);
    warn({*experiment_.error + " Any later ones were not run; the sandbox is live."});
    done_(experiment_);
  }

  void abandon(const Error& error) {
    if (!engine_holds_objects_) return done_.fail(error);
    self_.ask(self_.runtime().docker_client(), RemoveSandbox{experiment_.id})
        .always([self = shared_from_this(), error](const Result<bool>& removed) {
          if (!removed) remove_when_possible(self->self_.runtime(), self->experiment_.id);
          // What was copied so far may be what filled the disk.
          self->lease_.reset();
          remove_unused_contents(self->self_).always([self, error](const auto& /*freed*/) {
            self->done_.fail(error);
          });
        });
  }

  Error cancelled() const {
    return {ErrorCode::experiment_destroyed,
            fmt::format("Experiment {} was destroyed while it was being created.", experiment_.id),
            {{"experiment_id", experiment_.id}}};
  }

  void warn(const std::vector<std::string>& warnings) {
    experiment_.warnings.insert(experiment_.warnings.end(), warnings.begin(), warnings.end());
  }

  Actor& self_;
  ExperimentAddress parent_;
  Experiment experiment_;
  Environment environment_;
  FileChoice choice_;
  bool runs_entrypoint_;
  bool takes_current_tree_;
  std::optional<std::string> takes_over_;
  std::shared_ptr<Spare> spare_;
  std::optional<Job> entrypoint_;
  std::shared_ptr<const Baseline> baseline_;
  /// The stored one that it starts with, in place of a project.
  std::shared_ptr<Baseline> inherited_;
  /// Stored with the baseline, on which it builds.
  std::shared_ptr<const workspace::Synced> reset_;
  /// Filled in on the engine's worker, before it answers with the sandbox.
  std::shared_ptr<workspace::Import> read_only_copy_ = std::make_shared<workspace::Import>();
  std::shared_ptr<Guest> guest_;
  ContentsLease lease_;
  Reply<Experiment> done_;
  workspace::Selection selection_;
  bool engine_holds_objects_;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace

Pending<Experiment> provision(Actor& experiment, const ExperimentPlan& plan) {
  return experiment.task<Experiment>("provision", [parent = experiment.address<ExperimentAddress>(), plan](
                                                      Actor& self, Reply<Experiment> done) {
    std::make_shared<Provisioner>(self, parent, plan, std::move(done))->start();
  });
}

Created load_created(store::Database& database, const std::string& id) {
  Created created{store::load_experiment(database, id)};
  created.replay = store::load_replay(database, created.experiment);
  if (created.replay) return created;
  created.setup_jobs = store::load_jobs(database, id, kMiB);
  std::erase_if(created.setup_jobs, [](const Job& job) { return job.kind != JobKind::setup; });
  return created;
}

Created store_outcome(store::Database& database, const std::string& id, const Result<Experiment>& made) {
  auto experiment = made ? *made : store::load_experiment(database, id);
  if (!made) experiment.error = "[" + name_of(made.error().code) + "] " + made.error().message;
  store::update_experiment(database, experiment);
  store::note_use(database, id);
  store::transition(database, id, experiment.error ? ExperimentStatus::failed : ExperimentStatus::ready,
                    experiment.error.value_or("the sandbox is ready"));
  return load_created(database, id);
}

}  // namespace sandbox::actors

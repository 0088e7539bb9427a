#include "actors/provision.hpp"

#include <fmt/format.h>

#include "actors/job_planning.hpp"
#include "actors/stored_contents.hpp"
#include "store/experiments.hpp"
#include "store/jobs.hpp"
#include "store/trees.hpp"
#include "workspace/import.hpp"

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
        takes_over_(plan.takes_over),
        done_(std::move(done)) {}

  void choose_files() {
    done_.caller().report("Choosing the project's files");
    continue_with(self_.offload([experiment = experiment_, choice = choice_, &settings = self_.settings()] {
      return workspace::select_files(experiment, choice, settings);
    }),
                  &Provisioner::fetch_image);
  }

 private:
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

  void fetch_image(workspace::Selection selection) {
    selection_ = std::move(selection);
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
    continue_with(self_.ask(self_.runtime().docker_client(),
                            CreateSandbox{{experiment_, environment_, selection_.hidden, takes_over_}}),
                  &Provisioner::take_over);
  }

  void take_over(NewSandbox made) {
    experiment_.sandbox = made.sandbox;
    experiment_.limits = made.limits;
    warn(made.warnings);
    if (runs_entrypoint_) {
      entrypoint_ = plan_entrypoint(made.entrypoint, experiment_);
      experiment_.entrypoint_job = entrypoint_->id;
    }
    if (experiment_.is_bind_mounted()) {
      return check_workdir({.skipped = selection_.skipped, .warnings = selection_.warnings});
    }
    if (experiment_.identifier) return check_workdir({.baseline = {.rules = selection_.rules}});
    guest_ = made.guest;
    continue_with(lease_contents(self_), &Provisioner::copy_project);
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

  void check_workdir(workspace::Import import) {
    if (experiment_.project_path && !experiment_.is_bind_mounted()) {
      experiment_.files_copied = import.files_copied;
    }
    experiment_.skipped = std::move(import.skipped);
    warn(import.warnings);
    baseline_ = std::make_shared<const Baseline>(std::move(import.baseline));
    continue_with(check_runnable(self_, experiment_, {.workdir = experiment_.workdir}), &Provisioner::record);
  }

  void record(Done /*checked*/) {
    self_
        .write_store([experiment = experiment_, baseline = baseline_,
                      entrypoint = entrypoint_](store::Database& database) {
          store::update_experiment(database, experiment);
          store::note_use(database, experiment.id);
          if (!experiment.is_bind_mounted()) store::add_baseline(database, experiment.id, *baseline);
          if (entrypoint) store::add_job(database, *entrypoint);
        })
        .always([self = shared_from_this()](Result<Done> stored) {
          // What it took over is nowhere else now, so it waits for the disk.
          if (!stored && self->takes_over_ && !self->done_.caller().cancellation.stop_requested()) {
            self->self_.after(std::chrono::seconds(1), [self] { self->record(Done{}); });
            return;
          }
          stored ? self->start_entrypoint() : self->abandon(stored.error());
        });
  }

  /// Before the setup commands, which may need it. If this fails, the next call tries again.
  void start_entrypoint() {
    lease_.reset();
    baseline_.reset();
    self_.ask(parent_, StartEntrypoint{experiment_})
        .always([self = shared_from_this()](const Result<Done>& /*started*/) { self->run_setup(0); });
  }

  void run_setup(std::size_t index) {
    const auto& commands = experiment_.setup_commands;
    if (index == commands.size()) return done_(experiment_);
    done_.caller().report(fmt::format("Running setup command {} of {}", index + 1, commands.size()));
    self_.ask(parent_, RunSetup{experiment_, commands[index]})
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
    // If this fails too, the next sweep finds them unclaimed.
    self_.ask(self_.runtime().docker_client(), RemoveSandbox{experiment_.id})
        .always([self = shared_from_this(), error](const Result<bool>& /*removed*/) {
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
  std::optional<std::string> takes_over_;
  std::optional<Job> entrypoint_;
  std::shared_ptr<const Baseline> baseline_;
  std::shared_ptr<Guest> guest_;
  ContentsLease lease_;
  Reply<Experiment> done_;
  workspace::Selection selection_;
  bool engine_holds_objects_ = false;
  std::optional<std::stop_callback<std::function<void()>>> on_cancellation_;
};

}  // namespace

Pending<Experiment> provision(Actor& experiment, const ExperimentPlan& plan) {
  return experiment.task<Experiment>("provision", [parent = experiment.address<ExperimentAddress>(), plan](
                                                      Actor& self, Reply<Experiment> done) {
    std::make_shared<Provisioner>(self, parent, plan, std::move(done))->choose_files();
  });
}

}  // namespace sandbox::actors

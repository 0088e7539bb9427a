#include "actors/flows/environments/build.hpp"

#include <fmt/format.h>

#include "actors/flows/environments/discovery.hpp"
#include "actors/flows/environments/lending.hpp"
#include "actors/flows/environments/step_runner.hpp"
#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/networks.hpp"
#include "project/environment/freshness.hpp"
#include "project/environment/reads.hpp"
#include "project/environment/steps.hpp"
#include "project/environment/workspace.hpp"
#include "store/tables/hosts.hpp"
#include "store/tables/networks.hpp"

namespace sandbox::actors {
namespace {

using environment::Stage;

class EnvironmentBuilder {
 public:
  EnvironmentBuilder(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan, const Caller& caller)
      : self_(self),
        whole_plan_(plan),
        experiment_(plan.experiment),
        plan_(plan.project_environment),
        caller_(caller),
        steps_(self, owner, plan.experiment, caller) {}

  Task<FilledWorkspace> run(Origin origin, const std::string& registries_key) {
    co_await begin_downloads(self_, experiment_, registries_key);
    co_await prepare();
    // The project's own steps could point a package manager at any host. Ours may have to install it first.
    if (has_own_steps()) co_await discover(registries_key);
    co_await run_stage(Stage::system);
    if (!has_own_steps()) co_await discover(registries_key);

    co_await change_workspace(environment::write_manifests);
    co_await run_stage(Stage::fetch);
    co_await run_stage(Stage::install);

    co_await set_download_access(self_, experiment_, Access::offline);
    co_await change_workspace(environment::remove_stand_ins);
    co_await choose_files_again(self_, experiment_, whole_plan_.files, origin);
    const auto guest = (co_await self_.ask_engine(Connect{ref_to(experiment_)})).guest;
    auto files = co_await fill_workspace(self_, experiment_, std::move(origin), guest, caller_);
    auto& baseline = files.import.baseline;
    // Files are dated in ticks, and a read in the tick of the copy would not show.
    co_await self_.sleep(10ms);
    co_await run_stage(Stage::source, baseline);
    if (!lenders_.empty() && outcome().failure)
      co_await steps_.run(
          {.command = "rm -rf .sandbox-mcp-loan-*", .access = Access::offline, .user = "root"});
    for (const auto& [toolchain, cause] : missed_downloads_) add_failure(cause);
    baseline = co_await steps_.settle(std::move(baseline));
    files.read_paths.assign(read_.begin(), read_.end());
    if (const auto script = environment::note_built(outcome(), baseline); !script.empty()) {
      co_await steps_.run({.command = "note what was built", .script = script, .access = Access::offline});
    }
    co_await end_downloads(self_, experiment_);
    outcome().status = outcome().failure ? EnvironmentStatus::failed : EnvironmentStatus::ready;
    co_return files;
  }

 private:
  ProjectEnvironment& outcome() { return experiment_.environment; }
  bool has_own_steps() const { return plan_->recipe.source != EnvironmentSource::manifests; }

  Task<Done> change_workspace(void (*change)(const EnvironmentPlan&, Guest&)) {
    return in_sandbox(self_, experiment_, [change, plan = plan_](Guest& guest) { change(*plan, guest); });
  }

  Task<> prepare() {
    steps_.begin("Preparing the environment");
    const auto make_folder = fmt::format("mkdir -p {0} && chmod 1777 {0}", kEnvironmentFolder);
    // Tests commit to repositories of their own, and count on an identity such as every developer has.
    constexpr const char* kGiveIdentity =
        R"([ -e /etc/gitconfig ] || printf '[user]\n\tname = Sandbox\n\temail = sandbox@localhost\n[safe]\n\tdirectory = *\n' >/etc/gitconfig; )";
    // A step that needs the folder says so itself.
    co_await steps_.run({.command = kGiveIdentity + make_folder, .access = Access::offline, .user = "root"});
    if (plan_->mirror_script.empty()) co_return;
    const environment::Step step{.command = "point the package managers at the user's registries",
                                 .script = plan_->mirror_script,
                                 .access = Access::offline};
    if (const auto job = co_await steps_.run(step); job.exit_code != 0) stop_after(step, job);
  }

  Task<> discover(const std::string& key) {
    for (auto step : plan_->discovery) {
      // Rows under this key only record that the toolchain has answered.
      const auto own_key = key + "/" + step.toolchain;
      if (environment::access_for(step, self_.settings()) == Access::offline ||
          co_await knows_registries(self_, own_key))
        continue;
      steps_.begin("Finding the package registries");
      // The project's variables could name any host.
      step.variables = step.variables.value_or(Strings());
      const auto began = current_time();
      co_await steps_.run(step, true);
      if (co_await self_.read_store(store::has_learned_since, key, began)) {
        co_await self_.write_store(store::copy_learned, key, own_key);
      } else if (has_own_steps()) {
        const auto& toolchain =
            *std::ranges::find(plan_->recipe.toolchains, step.toolchain, &Toolchain::name);
        const auto found = co_await result_of(discover_in_own_image(self_, toolchain, key, caller_));
        if (!found) {
          experiment_.warnings.push_back(fmt::format("The package registries of {} were not found. {}",
                                                     toolchain.name, found.error().message));
        }
      }
    }
  }

  Task<> run_stage(Stage stage, const Baseline& source = {}) {
    const auto& steps = plan_->recipe.steps;
    for (const auto& step : steps) {
      if (step.stage != stage || stopped_.contains(step.toolchain) || stopped_.contains("")) continue;
      steps_.begin(fmt::format("Building the environment, step {} of {}: {}", outcome().steps.size() + 1,
                               steps.size(), printable(abbreviate(step.command, 80))));
      if (step.loan && !co_await has_borrowed(step)) continue;
      const auto job = co_await steps_.run(step);
      outcome().steps.push_back({step.command, job.id, job.exit_code});
      if (step.has(environment::OnEdit::build_anew)) co_await note_reads(source);
      if (job.exit_code == 0 && stage == Stage::source) missed_downloads_.erase(step.toolchain);
      if (job.exit_code == 0) continue;
      // A step that was killed may have left half of what the next build would take for whole.
      if (!step.may_fail || !job.exit_code || job.oom_killed) {
        stop_after(step, job);
      } else if (!(co_await self_.read_store(store::load_unreached_hosts, experiment_.id,
                                             job.started_at.value()))
                      .empty()) {
        // The fault may not be the project's, and the cache would keep it.
        auto cause = environment::explain_failure(step, job, self_.settings());
        if (stage == Stage::fetch || stage == Stage::install) {
          missed_downloads_.emplace(step.toolchain, std::move(cause));
        } else {
          add_failure(cause);
        }
      }
    }
  }

  Task<bool> has_borrowed(const environment::Step& step) {
    const auto& lender = *step.loan.value().lender;
    if (!lenders_.insert(&lender).second) co_return true;
    const auto borrowed = co_await result_of(borrow_from(self_, lender, whole_plan_, caller_));
    if (borrowed) co_return true;
    if (caller_.cancellation.stop_requested()) throw destroyed_meanwhile(experiment_.id);
    stopped_.insert(step.toolchain);
    add_failure(fmt::format("The environment's step '{}' got no files from that stage or image. {}",
                            printable(abbreviate(step.command, 120)), borrowed.error().message));
    co_return false;
  }

  void stop_after(const environment::Step& step, const Job& job) {
    stopped_.insert(step.toolchain);
    add_failure(environment::explain_failure(step, job, self_.settings()));
  }

  void add_failure(const std::string& cause) {
    auto& failure = outcome().failure;
    failure = (failure ? *failure + " " : "") + cause;
  }

  Task<> note_reads(const Baseline& baseline) {
    read_ = co_await in_sandbox(self_, experiment_, [baseline, known = read_](Guest& guest) {
      auto read = known;
      environment::note_reads(baseline, guest, read);
      return read;
    });
  }

  Actor& self_;
  const ExperimentPlan& whole_plan_;
  Experiment& experiment_;
  std::shared_ptr<const EnvironmentPlan> plan_;
  const Caller& caller_;
  StepRunner steps_;
  std::set<std::string> read_;
  /// Those that have lent already.
  std::set<const environment::Recipe*> lenders_;
  /// The toolchains with a failed step. The empty name stands for all.
  std::set<std::string> stopped_;
  /// By toolchain, what could not be fetched ahead. A step that succeeds with the source has done without it.
  std::map<std::string, std::string> missed_downloads_;
};

}  // namespace

Task<FilledWorkspace> build_environment(Actor& self, const ExperimentAddress& owner, ExperimentPlan& plan,
                                        Origin origin, const std::string& registries_key,
                                        const Caller& caller) {
  co_return co_await EnvironmentBuilder(self, owner, plan, caller).run(std::move(origin), registries_key);
}

}  // namespace sandbox::actors

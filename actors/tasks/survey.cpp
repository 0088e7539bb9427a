#include "actors/tasks/survey.hpp"

#include "actors/tasks/queries.hpp"
#include "store/experiments.hpp"
#include "store/reports.hpp"
#include "store/saved_work.hpp"

namespace sandbox::actors {
namespace {

using store::Database;

/// An engine or a sandbox that stalls must not hold up a list.
constexpr std::chrono::seconds kSurveyPatience{5};

/// Takes one experiment at a time, since each may start a container.
class CatchUp : public std::enable_shared_from_this<CatchUp> {
 public:
  CatchUp(Actor& self, std::vector<Experiment> experiments, Reply<std::vector<std::string>> reply)
      : self_(self), left_(std::move(experiments)), reply_(std::move(reply)) {}

  void start() {
    std::erase_if(left_, [this](const Experiment& it) {
      // Work in flight under a free lock has lost its server.
      return it.is_unsettled() ? !self_.state_directory().try_lock(it.id) : !it.is_usable();
    });
    if (left_.empty()) return reply_(gone_);
    std::ranges::reverse(left_);
    self_.ask(self_.runtime().docker_client(), ListEngineObjects{})
        .always([it = shared_from_this()](Result<std::vector<EngineObject>> objects) {
          if (objects) it->objects_ = std::move(*objects);
          it->take_next();
        });
  }

 private:
  void take_next() {
    if (left_.empty()) return reply_(gone_);
    const auto experiment = std::move(left_.back());
    left_.pop_back();
    if (experiment.is_unsettled()) return save(experiment);
    if (!objects_) return take_next();
    if (std::ranges::count(*objects_, experiment.sandbox->container_id, &EngineObject::id) == 0) {
      return check_gone(experiment);
    }
    self_
        .read_store([id = experiment.id](Database& database) {
          return store::count_unsaved_steps(database, id).any();
        })
        .always([it = shared_from_this(), experiment](const Result<bool>& is_unsaved) {
          is_unsaved == true && experiment.can_have_patch() ? it->save(experiment) : it->take_next();
        });
  }

  /// It may only be on another engine, or have another instance's labels.
  void check_gone(const Experiment& experiment) {
    self_.ask(self_.runtime().docker_client(), Connect{experiment, IfStopped::fail})
        .always([it = shared_from_this(), experiment](const Result<Connection>& connection) {
          if (connection || !is_container_gone(connection.error())) return it->take_next();
          it->gone_.push_back(experiment.id);
          it->save(experiment);
        });
  }

  void save(const Experiment& experiment) {
    self_.ask_experiment(SaveWork{experiment.id})
        .always([it = shared_from_this()](const Result<Done>& /*saved*/) { it->take_next(); });
  }

  Actor& self_;
  std::vector<Experiment> left_;
  Reply<std::vector<std::string>> reply_;
  std::optional<std::vector<EngineObject>> objects_;
  std::vector<std::string> gone_;
};

std::vector<Experiment> list_surveyed(Database& database, const SurveyExperiments& request) {
  return request.includes_destroyed ? store::list_experiments(database, request.status, request.limit)
                                    : store::list_with_sandbox(database);
}

std::vector<Report> load_survey(Database& database, const SurveyExperiments& request,
                                const std::vector<std::string>& gone) {
  std::vector<Report> reports;
  for (const auto& it : list_surveyed(database, request)) {
    auto& report = reports.emplace_back(store::load_last_report(database, it.id));
    if (!it.is_usable()) continue;
    // Its work could not be recovered yet, or it has none.
    if (std::ranges::count(gone, it.id) > 0) report.experiment.loss = Loss{"The container is gone."};
    if (it.can_have_patch() && store::count_unsaved_steps(database, it.id).any()) {
      report.warnings.emplace_back("The changes are those of the last look, and there has been work since.");
    }
  }
  return reports;
}

}  // namespace

Pending<std::vector<std::string>> catch_up(Actor& self, std::vector<Experiment> experiments) {
  return {self, [&self, experiments = std::move(experiments)](Reply<std::vector<std::string>> reply) {
            std::make_shared<CatchUp>(self, experiments, std::move(reply))->start();
          }};
}

void perform(Actor& self, const SurveyExperiments& request, const ReplyTo<SurveyExperiments>& reply) {
  const auto answer = [&self, request, reply](const std::vector<std::string>& gone) {
    if (reply.answered()) return;
    self.read_store([request, gone](Database& database) { return load_survey(database, request, gone); })
        .answer(reply);
  };
  self.read_store([request](Database& database) { return list_surveyed(database, request); })
      .then(reply, [&self, answer](std::vector<Experiment> experiments) {
        const auto timer = self.after(kSurveyPatience, [answer] { answer({}); });
        catch_up(self, std::move(experiments))
            .always([&self, timer, answer](const Result<std::vector<std::string>>& gone) {
              self.cancel(timer);
              answer(gone.value_or(std::vector<std::string>()));
            });
      });
}

}  // namespace sandbox::actors

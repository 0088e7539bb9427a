#include "actors/flows/environments/lending.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "actors/flows/queries.hpp"
#include "project/environment/loans.hpp"
#include "project/environment/plan.hpp"
#include "store/tables/networks.hpp"

namespace sandbox::actors {
namespace {

Task<> carry_loans(Actor& self, const environment::Recipe& lender, const Experiment& lending,
                   const ExperimentPlan& plan) {
  if (const auto& failure = lending.environment.failure)
    throw Error(ErrorCode::sandbox_startup_failed, *failure);
  const auto rules = co_await self.read_store(store::load_network_rules, lending.id);
  if (rules.has_private_files || environment::has_private_material(lender))
    co_await self.write_store(store::note_private_files, plan.experiment.id);
  const auto files = (co_await self.ask_engine(Connect{ref_to(lending)})).guest->root();
  for (const auto& step : plan.project_environment->recipe.steps) {
    if (!step.loan || step.loan->lender.get() != &lender) continue;
    const auto carry = [files, loan = *step.loan](Guest& guest) {
      environment::carry_loan(loan, *files, guest);
    };
    co_await in_sandbox(self, plan.experiment, carry);
  }
}

}  // namespace

Task<> borrow_from(Actor& self, const environment::Recipe& lender, const ExperimentPlan& plan,
                   const Caller& caller) {
  const auto lending = environment::plan_lender(lender, plan, self.settings());
  const auto& id = lending.experiment.id;
  const Caller patient{.on_progress = caller.on_progress, .cancellation = caller.cancellation};
  const auto made = co_await result_of(self.ask(self.runtime().registry(), Enrol{lending}, patient));
  if (!made) {
    co_await result_of(perform(self, Forget{id}, {}));
    throw Error(made.error());
  }
  const auto carried = co_await result_of(carry_loans(self, lender, made->experiment, plan));
  co_await self.ask_experiment(Destroy{.experiment_id = id, .discard_changes = true});
  // The failure names a job of its own.
  if (!made->experiment.environment.failure) co_await perform(self, Forget{id}, {});
  unwrap(carried);
}

}  // namespace sandbox::actors

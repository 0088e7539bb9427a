#include "actors/in_sandbox.hpp"
#include "actors/sandbox_tasks.hpp"
#include "store/reports.hpp"
#include "store/trees.hpp"
#include "workspace/changes.hpp"

namespace sandbox::actors {
namespace {

using store::Database;

struct KnownState {
  std::optional<Baseline> baseline;
  ChangeSet changes;
};

/// The workspace's changes as they are now; once the sandbox is gone, as they were saved.
Pending<ChangeSet> current_changes(Actor& self, const Visit& visit) {
  return {
      self, [&self, visit](Reply<ChangeSet> reply) {
        const auto& id = visit.experiment.id;
        const auto load = [id, live = visit.experiment.has_live_sandbox()](Database& database) {
          return std::make_shared<const KnownState>(KnownState{
              live ? store::load_baseline(database, id) : std::nullopt, store::load_changes(database, id)});
        };
        const auto save = [&self, id, may_store = visit.may_store, reply](ChangeSet changes) {
          if (!may_store) return reply(std::move(changes));
          self.write_store([id, changes = std::move(changes)](Database& database) {
                store::save_changes(database, id, changes);
                return changes;
              })
              .answer(reply);
        };
        self.read_store(load).then(
            reply, [&self, visit, save, reply](std::shared_ptr<const KnownState> known) {
              if (!known->baseline) return reply(known->changes);
              in_sandbox(self, visit.experiment, [known, &context = self.runtime().context()](Guest& guest) {
                return workspace::detect_changes(*known->baseline, known->changes, guest, context.state,
                                                 context.settings);
              }).then(reply, save);
            });
      }};
}

/// Clients take messages of up to 10 MB, and escaping needs some of that.
std::string fit_for_a_message(std::string patch, const std::string& path,
                              const store::StateDirectory& state) {
  constexpr auto kMaxBytes = 6 * kMiB;
  if (std::ssize(patch) <= kMaxBytes) return patch;
  state.save_file(path, source_of(patch));
  throw Error(ErrorCode::policy_violation,
              "The patch is too large for one message, so it was saved on the host. Take it from " + path,
              {{"field", "patch"}, {"value", std::ssize(patch)}, {"limit", kMaxBytes}, {"path", path}});
}

void require_history(const Experiment& experiment) {
  if (!experiment.sandbox) require_sandbox(experiment);
}

}  // namespace

std::string stale_changes_warning(const Error& cause) {
  return "The changes are those of the last look, since the sandbox could not be examined: " + cause.message;
}

void perform(Actor& self, const Visit& visit, const InspectChanges& request,
             const Reply<workspace::ChangeView>& reply) {
  require_history(visit.experiment);
  auto limits = request;
  limits.max_file_bytes = self.settings().max_diff_file_bytes;
  current_changes(self, visit).then(reply, [&self, visit, limits, reply](ChangeSet changes) {
    self.offload([visit, limits, changes = std::move(changes), &contents = self.state_directory()] {
          auto view = workspace::view_changes(visit.experiment.id, changes, limits, contents);
          if (visit.experiment.is_bind_mounted())
            view.notes.emplace_back("A read-only mount cannot be changed from the sandbox.");
          return view;
        })
        .answer(reply);
  });
}

void perform(Actor& self, const Visit& visit, const ReadPatch& /*request*/, const Reply<std::string>& reply) {
  require_history(visit.experiment);
  current_changes(self, visit).then(reply, [&self, id = visit.experiment.id, reply](ChangeSet changes) {
    self.read_store([id](Database& database) { return store::load_project_prefix(database, id); })
        .then(reply, [&self, id, changes = std::move(changes), reply](std::string prefix) {
          self.offload([id, changes, prefix, &state = self.state_directory()] {
                return fit_for_a_message(workspace::render_patch(changes, prefix, state),
                                         state.patch_path(id), state);
              })
              .answer(reply);
        });
  });
}

void perform(Actor& self, const Visit& visit, const GetReport& /*request*/, const Reply<Report>& reply) {
  current_changes(self, visit).always([&self, id = visit.experiment.id, reply](Result<ChangeSet> changes) {
    self.read_store([id, changes = std::move(changes)](Database& database) {
          auto report =
              store::load_report(database, id, changes ? *changes : store::load_changes(database, id));
          if (!changes) report.warnings.push_back(stale_changes_warning(changes.error()));
          return report;
        })
        .answer(reply);
  });
}

Pending<TornDown> tear_down(Actor& parent, const Experiment& experiment) {
  return parent.task<TornDown>("teardown", [experiment](Actor& self, Reply<TornDown> reply) {
    if (!experiment.sandbox) return reply(TornDown{});
    current_changes(self, {experiment, true})
        .always([&self, id = experiment.id, reply](Result<ChangeSet> saved) {
          TornDown outcome;
          if (!saved) {
            // A broken sandbox must not hold its slot for good. A fault on our side can be mended, so it
            // stops us.
            const auto code = saved.error().code;
            if (code != ErrorCode::sandbox_backend_error && code != ErrorCode::policy_violation)
              return reply.fail(saved.error());
            outcome.warnings.push_back(stale_changes_warning(saved.error()));
          }
          self.ask(self.runtime().docker_client(), RemoveSandbox{id})
              .then(reply, [outcome, reply](bool removed) mutable {
                outcome.container_removed = removed;
                reply(outcome);
              });
        });
  });
}

}  // namespace sandbox::actors

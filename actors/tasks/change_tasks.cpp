#include <re2/re2.h>

#include "actors/tasks/in_sandbox.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "core/globs.hpp"
#include "store/reports.hpp"
#include "store/trees.hpp"
#include "workspace/changes.hpp"
#include "workspace/patch.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using workspace::Keep;

struct KnownState {
  std::optional<Baseline> baseline;
  ChangeSet changes;
};

/// The workspace's changes as they are now; once the sandbox is gone, as they were saved.
Pending<ChangeSet> current_changes(Actor& self, const Visit& visit, Keep keep) {
  return {
      self, [&self, visit, keep](Reply<ChangeSet> reply) {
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
        const auto examine = [=, &self](std::shared_ptr<const KnownState> known) {
          if (!known->baseline) return reply(known->changes);
          in_sandbox(
              self, visit.experiment,
              [known, keep, &context = self.runtime().context()](Guest& guest) {
                return workspace::detect_changes(*known->baseline, known->changes, keep, guest, context.state,
                                                 context.settings);
              },
              visit.if_stopped)
              .then(reply, save);
        };
        lease_contents(self).then(reply, [=, &self](ContentsLease lease) {
          self.keep(std::move(lease));
          self.read_store(load).then(reply, examine);
        });
      }};
}

void fetch_final_changes(Actor& self, const Visit& visit, const Reply<FullChanges>& reply,
                         int retries_left = 1) {
  const auto answer = [reply](ChangeSet changes, std::vector<std::string> warnings) {
    reply(FullChanges{.changes = std::move(changes), .warnings = std::move(warnings)});
  };
  current_changes(self, visit, Keep::everything).always([=, &self](Result<ChangeSet> changes) {
    if (changes) return answer(std::move(*changes), {});
    const auto& error = changes.error();
    if (is_container_gone(error)) {
      return self
          .read_store(
              [id = visit.experiment.id](Database& database) { return store::load_changes(database, id); })
          .then(reply, [answer](ChangeSet saved) {
            answer(std::move(saved), {"The container is gone, so the changes are those of the last look."});
          });
    }
    // A broken channel is reopened by the next attempt.
    const bool may_pass = error.code == ErrorCode::sandbox_backend_error && retries_left > 0;
    may_pass ? fetch_final_changes(self, visit, reply, retries_left - 1) : reply.fail(error);
  });
}

/// With the warnings and the prefix that a patch has.
Pending<FullChanges> patch_changes(Actor& self, const Visit& visit) {
  return {self, [&self, visit](Reply<FullChanges> reply) {
            full_changes(self, visit).then(reply, [&self, id = visit.experiment.id, reply](FullChanges full) {
              std::ranges::move(workspace::omission_warnings(full.changes),
                                std::back_inserter(full.warnings));
              self.read_store([id](Database& database) { return store::load_project_prefix(database, id); })
                  .then(reply, [full = std::move(full), reply](std::string prefix) mutable {
                    full.project_prefix = std::move(prefix);
                    reply(std::move(full));
                  });
            });
          }};
}

/// A patch too large for a message goes to `path` instead.
std::string patch_text(const FullChanges& final, const std::string& path, store::StateDirectory& state) {
  // Clients take messages of up to 10 MB, and escaping needs some of that.
  constexpr auto kMaxBytes = 6 * kMiB;
  std::string text;
  std::int64_t size = 0;
  state.save_file(path, [&](const ByteSink& file) {
    workspace::write_patch(final.changes, final.project_prefix, final.warnings, state,
                           [&](std::string_view bytes) {
                             file(bytes);
                             size += std::ssize(bytes);
                             if (size <= kMaxBytes) text += bytes;
                           });
    return size > kMaxBytes;
  });
  if (size <= kMaxBytes) return text;
  throw Error(ErrorCode::policy_violation,
              "The patch is too large for one message, so it was saved on the host. Take it from " + path,
              {{"field", "patch"}, {"value", size}, {"limit", kMaxBytes}, {"path", path}});
}

/// Below the top, these names are as likely to hold source as output.
void warn_of_dropped_sources(FullChanges& final) {
  static const RE2 ambiguous(".+/(build|target|vendor)/");
  auto paths = final.changes.excluded_paths;
  std::erase_if(paths, [](const auto& path) { return !RE2::FullMatch(path, ambiguous); });
  if (paths.empty()) return;
  final.warnings.push_back("These folders count as build output, and are in no patch: " + join(paths, ", ") +
                           ". To keep such a folder, name it in include, and do not have git ignore it.");
}

}  // namespace

std::string stale_changes_warning(const Error& cause) {
  return "The changes are those of the last look, since the sandbox could not be examined: " + cause.message;
}

void perform(Actor& self, const Visit& visit, const InspectChanges& request,
             const Reply<workspace::ChangeView>& reply) {
  require_history(visit.experiment);
  auto limits = request;
  limits.paths = read_globs("paths", request.paths, visit.experiment.workspace_path);
  limits.max_file_bytes = self.settings().max_diff_file_bytes;
  current_changes(self, visit, Keep::diffable).then(reply, [&self, visit, limits, reply](ChangeSet changes) {
    self.offload([visit, limits, changes = std::move(changes), &contents = self.state_directory()] {
          auto view = workspace::view_changes(visit.experiment.id, changes, limits, contents);
          if (visit.experiment.is_bind_mounted()) {
            view.notes.emplace_back("A read-only mount cannot be changed from the sandbox.");
          }
          return view;
        })
        .answer(reply);
  });
}

void perform(Actor& self, const Visit& visit, const ReadPatch& /*request*/, const Reply<std::string>& reply) {
  require_history(visit.experiment);
  patch_changes(self, visit).then(reply, [&self, id = visit.experiment.id, reply](FullChanges final) {
    self.offload([id, final = std::move(final), &state = self.state_directory()] {
          return patch_text(final, state.patch_path(id), state);
        })
        .answer(reply);
  });
}

void perform(Actor& self, const Visit& visit, const ReadChanges& /*request*/,
             const Reply<FullChanges>& reply) {
  require_history(visit.experiment);
  lease_contents(self).then(reply, [&self, visit, reply](ContentsLease lease) {
    patch_changes(self, visit).then(reply, [lease, reply](FullChanges full) {
      full.lease = lease;
      reply(std::move(full));
    });
  });
}

Pending<FullChanges> full_changes(Actor& self, const Visit& visit) {
  return {self, [&self, visit](Reply<FullChanges> reply) { fetch_final_changes(self, visit, reply); }};
}

void perform(Actor& self, const Visit& visit, const GetReport& /*request*/, const Reply<Report>& reply) {
  current_changes(self, visit, Keep::diffable)
      .always([&self, id = visit.experiment.id, reply](Result<ChangeSet> changes) {
        self.read_store([id, changes = std::move(changes)](Database& database) {
              auto report = changes ? store::load_report(database, id, *changes)
                                    : store::load_last_report(database, id);
              if (!changes) report.warnings.push_back(stale_changes_warning(changes.error()));
              return report;
            })
            .answer(reply);
      });
}

Pending<Done> save_changes(Actor& parent, const Visit& visit) {
  return parent.task<Done>("save", [visit](Actor& self, Reply<Done> reply) {
    current_changes(self, visit, Keep::diffable).then(reply, [reply](const ChangeSet& /*saved*/) {
      reply(Done{});
    });
  });
}

Pending<TornDown> tear_down(Actor& parent, const Experiment& experiment, const Destroy& request) {
  return parent.task<TornDown>("teardown", [experiment, request](Actor& self, Reply<TornDown> reply) {
    if (!experiment.sandbox) return reply(TornDown{});
    const auto remove = [&self, id = experiment.id, engine = experiment.sandbox->engine,
                         is_blind = request.discard_changes, reply](std::vector<std::string> warnings) {
      self.ask(self.runtime().docker_client(), RemoveSandbox{id}).then(reply, [=](bool removed) mutable {
        if (!removed && is_blind) {
          warnings.push_back("Its container was not found. If it is still on " + engine +
                             ", a server or a prune that uses that engine removes it.");
        }
        reply(TornDown{removed, warnings});
      });
    };
    if (request.discard_changes) {
      return remove({"The changes are those of the last look: later ones were discarded on request."});
    }
    patch_changes(self, {experiment, true}).always([remove, reply](Result<FullChanges> final) {
      if (final) {
        warn_of_dropped_sources(*final);
        return remove(final->warnings);
      }
      auto& error = final.error();
      error.message +=
          " The sandbox was kept, since its changes could not be saved; pass discard_changes to destroy it "
          "anyway.";
      reply.fail(error);
    });
  });
}

}  // namespace sandbox::actors

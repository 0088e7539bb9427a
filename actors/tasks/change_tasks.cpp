#include "actors/tasks/looks.hpp"
#include "actors/tasks/sandbox_tasks.hpp"
#include "actors/tasks/stored_contents.hpp"
#include "core/globs.hpp"
#include "store/reports.hpp"
#include "store/trees.hpp"
#include "workspace/changes.hpp"
#include "workspace/patch.hpp"
#include "workspace/side_files.hpp"

namespace sandbox::actors {
namespace {

using store::Database;
using workspace::Keep;

void fetch_final_changes(Actor& self, const Visit& visit, const workspace::Look& look,
                         const Reply<FullChanges>& reply, int retries_left = 1) {
  examine_workspace(self, visit, look).always([=, &self](Result<Examined> examined) {
    if (examined) {
      FullChanges full{.changes = std::move(examined->changes)};
      if (const auto& loss = examined->loss) {
        full.warnings = {loss->note};
        full.lacks_work = loss->lacks_work;
      }
      return reply(std::move(full));
    }
    const auto& error = examined.error();
    // A broken channel is reopened by the next attempt.
    const bool tries_again = error.code == ErrorCode::sandbox_backend_error && retries_left > 0;
    tries_again ? fetch_final_changes(self, visit, look, reply, retries_left - 1) : reply.fail(error);
  });
}

/// With the warnings and the prefix that a patch has.
Pending<FullChanges> patch_changes(Actor& self, const Visit& visit, Keep keep = Keep::everything) {
  return {
      self, [&self, visit, keep](Reply<FullChanges> reply) {
        full_changes(self, visit, keep)
            .then(reply, [&self, id = visit.experiment.id, reply](FullChanges full) {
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

/// A loss of work is in every report. Any other needs telling only while the sandbox counts as live.
void add_loss(Report& report, const Loss& loss) {
  report.experiment.loss = loss;
  if (!loss.lacks_work && report.experiment.has_live_sandbox()) report.warnings.push_back(loss.note);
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
  examine_workspace(self, visit, Keep::diffable).then(reply, [&self, visit, limits, reply](Examined found) {
    if (found.loss) reply.caller().warn(found.loss->note);
    self.offload([visit, limits, found = std::move(found), &contents = self.state_directory()] {
          auto view = workspace::view_changes(visit.experiment.id, found.changes, limits, contents);
          if (found.loss) view.notes.insert(view.notes.begin(), found.loss->note);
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

Pending<FullChanges> full_changes(Actor& self, const Visit& visit, const workspace::Look& look) {
  return {self,
          [&self, visit, look](Reply<FullChanges> reply) { fetch_final_changes(self, visit, look, reply); }};
}

void perform(Actor& self, const Visit& visit, const GetReport& /*request*/, const Reply<Report>& reply) {
  examine_workspace(self, visit, Keep::diffable)
      .always([&self, id = visit.experiment.id, reply](Result<Examined> found) {
        self.read_store([id, found = std::move(found)](Database& database) {
              auto report = found ? store::load_report(database, id, found->changes)
                                  : store::load_last_report(database, id);
              if (!found) report.warnings.push_back(stale_changes_warning(found.error()));
              if (found && found->loss) add_loss(report, *found->loss);
              return report;
            })
            .answer(reply);
      });
}

Pending<FullChanges> final_changes(Actor& self, const Experiment& experiment) {
  return {self, [&self, experiment](Reply<FullChanges> reply) {
            // Side files are only for an apply.
            const auto keep = experiment.project_path ? Keep::side_files_too : Keep::everything;
            patch_changes(self, {experiment, true}, keep).then(reply, [reply](FullChanges final) {
              std::ranges::move(workspace::side_file_warnings(final.changes),
                                std::back_inserter(final.warnings));
              reply(std::move(final));
            });
          }};
}

}  // namespace sandbox::actors

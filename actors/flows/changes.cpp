#include "project/changes/changes.hpp"

#include "actors/flows/looks.hpp"
#include "actors/flows/visits.hpp"
#include "core/base/globs.hpp"
#include "project/changes/patch.hpp"
#include "store/tables/reports.hpp"
#include "store/tables/trees.hpp"

namespace sandbox::actors {
namespace {

using project::Keep;

/// A patch too large for a message goes to `path` instead.
std::string patch_text(const FullChanges& final, const std::string& path, store::StateDirectory& state) {
  // Clients take messages of up to 10 MB, and escaping needs some of that.
  constexpr auto kMaxBytes = 6 * kMiB;
  std::string text;
  std::int64_t size = 0;
  state.save_file(path, [&](const ByteSink& file) {
    project::write_patch(final.changes, final.project_prefix, final.warnings, state,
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
  return "The changes are those of the last save, since the sandbox could not be examined: " + cause.message;
}

Task<project::ChangeView> perform(Actor& self, const Visit& visit, const InspectChanges& request) {
  const auto& experiment = visit.experiment;
  require_history(experiment);
  auto limits = request;
  limits.paths = read_globs("paths", request.paths, experiment.workspace_path);
  limits.max_file_bytes = self.settings().max_diff_file_bytes;
  auto found = co_await examine_workspace(self, visit, Keep::diffable);
  const auto loss = found.loss;
  if (loss) visit.caller.warn(loss->note);
  auto view = co_await self.offload(
      [id = experiment.id, limits, found = std::move(found), &contents = self.state_directory()] {
        return project::view_changes(id, found.changes, limits, contents);
      });
  if (loss) view.notes.insert(view.notes.begin(), loss->note);
  if (experiment.is_bind_mounted())
    view.notes.emplace_back("A read-only workspace cannot be changed from the sandbox.");
  co_return view;
}

Task<std::string> perform(Actor& self, const Visit& visit, const ReadPatch& /*request*/) {
  auto full = co_await patch_changes(self, visit, Keep::everything);
  co_return co_await self.offload(
      [id = visit.experiment.id, full = std::move(full), &state = self.state_directory()] {
        return patch_text(full, state.patch_path(id), state);
      });
}

Task<FullChanges> perform(Actor& self, const Visit& visit, const ReadChanges& /*request*/) {
  return patch_changes(self, visit, Keep::everything);
}

Task<Report> perform(Actor& self, const Visit& visit, const GetReport& /*request*/) {
  auto found = co_await result_of(examine_workspace(self, visit, Keep::diffable));
  co_return co_await self.read_store(
      [id = visit.experiment.id, found = std::move(found)](Database& database) {
        auto report =
            found ? store::load_report(database, id, found->changes) : store::load_last_report(database, id);
        if (!found) report.warnings.push_back(stale_changes_warning(found.error()));
        if (found && found->loss) add_loss(report, *found->loss);
        return report;
      });
}

Task<FullChanges> full_changes(Actor& self, const Visit& visit, const project::Look& look) {
  auto found = co_await result_of(examine_workspace(self, visit, look));
  // A broken channel is reopened by the next attempt.
  if (!found && found.error().code == ErrorCode::sandbox_backend_error) {
    found = co_await result_of(examine_workspace(self, visit, look));
  }
  auto [changes, loss, lease, baseline, rewritten] = unwrap(std::move(found));
  FullChanges full{
      .changes = std::move(changes), .lease = std::move(lease), .lacks_work = loss && loss->lacks_work};
  if (loss) full.warnings = {loss->note};
  co_return full;
}

Task<FullChanges> patch_changes(Actor& self, const Visit& visit, Keep keep) {
  require_history(visit.experiment);
  auto full = co_await full_changes(self, visit, keep);
  append(full.warnings, project::omission_warnings(full.changes));
  full.project_prefix = co_await self.read_store(store::load_project_prefix, visit.experiment.id);
  co_return full;
}

}  // namespace sandbox::actors

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/diff_text.hpp"
#include "app/cli/layout.hpp"
#include "app/cli/typed_paths.hpp"
#include "core/base/bad_argument.hpp"
#include "core/base/globs.hpp"
#include "project/changes/patch.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

void explain_silence(const std::string& id, bool has_other_changes) {
  if (has_other_changes) return warn("No changed file matches. Paths start at the top of the project.");
  if (out().is_terminal()) out().line(id + " has no changes.");
}

void print_stat(const project::ChangeView& view) {
  if (view.changes.empty()) return explain_silence(view.experiment_id, view.totals.files_changed() > 0);
  auto changes = view.changes;
  std::ranges::sort(changes, {}, [](const auto& shown) -> const std::string& { return shown.change.path; });
  auto table = change_table();
  for (const auto& shown : changes) table.add(change_row(shown.change));
  table.print(out());
  out().line(describe(view.chosen));
}

void narrow(actors::FullChanges& full, const std::vector<std::string>& globs) {
  for (const auto& stale : project::omission_warnings(full.changes)) std::erase(full.warnings, stale);
  std::erase_if(full.changes.changes, [&](const Change& one) { return !any_glob_covers(globs, one.path); });
  std::erase_if(full.changes.side_files,
                [&](const SideFile& one) { return !any_glob_covers(globs, one.path); });
  std::ranges::move(project::omission_warnings(full.changes), std::back_inserter(full.warnings));
}

}  // namespace

int run(Client& client, const Diff& command) {
  const auto id = client.resolve(command.id);
  const auto experiment = client.experiment(id);
  const auto globs = as_in_sandbox(command.paths, experiment);
  if (command.commits) {
    if (!globs.empty()) throw bad_argument("--commits", "shows whole commits. Leave the paths out");
    const auto text = client.call(actors::ReadCommits{id});
    out().write(out().is_terminal() ? printable(text, "\n\t") : text);
    if (text.empty()) explain_silence(id, false);
    return 0;
  }
  if (command.json || command.stat) {
    constexpr std::int64_t kNoLimit = INT64_MAX / 2;
    const auto view = client.call(actors::InspectChanges{{.include_diffs = command.json,
                                                          .max_files = kNoLimit,
                                                          .bytes_per_list = kNoLimit,
                                                          .bytes_of_changes = kNoLimit,
                                                          .paths = globs},
                                                         id});
    command.json ? print_json(protocol::changes_shape().shape().render(view)) : print_stat(view);
    return 0;
  }
  auto full = client.call(actors::ReadChanges{id});
  const bool has_changes = !full.changes.changes.empty();
  if (!globs.empty()) narrow(full, read_globs("PATH", globs, experiment.workspace_path));
  if (out().is_terminal()) {
    for (const auto& change : full.changes.changes) print_for_reading(change, client.state());
  } else {
    project::write_patch(full.changes, full.project_prefix, full.warnings, client.state(),
                         [](std::string_view bytes) { out().write(bytes); });
  }
  if (full.changes.changes.empty()) explain_silence(id, has_changes);
  warn_each(full.warnings);
  return 0;
}

}  // namespace sandbox::app::cli

// `diff`, `apply` and `undo`.
#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/layout.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/changes/diff.hpp"
#include "project/changes/patch.hpp"
#include "protocol/shapes/merge_shapes.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

/// The PATH arguments as an agent would give them, checked. They are not tidied: the actors do that, and
/// twice would turn `./workspace` into the workspace itself.
std::vector<std::string> as_in_sandbox(std::vector<std::string> typed, const Experiment& experiment) {
  read_choice("PATH", typed, "");
  const auto& project = experiment.project_path;
  for (auto& path : typed) {
    if (project && is_within(path, *project)) path = "./" + path.substr(project->size());
  }
  return typed;
}

/// On standard output, for a person: controls are escaped, and a binary is only named.
void print_for_reading(const Change& change, const Contents& contents) {
  if (change.binary) {
    const auto size = format_byte_size(change.after ? change.after->size : change.before.value().size);
    return out().line(out().paint(Style::bold, fmt::format("Binary file {} {} ({})", printable(change.path),
                                                           name_of(change.type()), size)));
  }
  std::string diff;
  project::write_git_diff(
      change, "", contents, [&diff](std::string_view bytes) { diff += bytes; }, project::Audience::reader);
  diff.pop_back();
  std::string shown;
  bool is_in_hunk = false;
  for (const auto line : split(diff, '\n')) {
    is_in_hunk = line.starts_with("@@") || (is_in_hunk && !line.starts_with("diff "));
    const auto style = !is_in_hunk             ? Style::bold
                       : line.starts_with('@') ? Style::cyan
                       : line.starts_with('+') ? Style::green
                       : line.starts_with('-') ? Style::red
                                               : Style::plain;
    shown += out().paint(style, printable(line, "\t")) + '\n';
  }
  out().write(shown);
}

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

struct Wording {
  /// Before the project's path. `{}` is the experiment.
  const char* heading;
  const char* question;
  const char* nothing_to_do;
  const char* after_conflict;
  const char* done;
};

constexpr Wording kApplying{
    .heading = "The changes of {} to",
    .question = "Apply these changes?",
    .nothing_to_do = "Nothing to apply: {} has nothing new.",
    .after_conflict =
        "Have the agent take its edits there back, sync, and redo them, or apply only other files: "
        "sandbox-mcp apply {} -- PATH...",
    .done = "Applied. `sandbox-mcp undo {}` reverts it."};

constexpr Wording kUndoing{
    .heading = "Undoing the last apply of {} in",
    .question = "Undo it?",
    .nothing_to_do = "Nothing to write: the project is as it was before {} was applied.",
    .after_conflict =
        "Take back your later edits to them first, or revert by hand; `sandbox-mcp diff {}` "
        "shows its changes.",
    .done = "Undone. `sandbox-mcp apply {}` applies it again."};

std::string about(const ApplyOutcome& outcome, const char* wording) {
  return fmt::format(fmt::runtime(wording), outcome.experiment_id);
}

void print_section(const Output& output, Style style, const char* title,
                   const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  output.line("\n" + output.paint(style, title));
  for (const auto& line : lines) output.line("  " + line);
}

std::vector<std::string> with_reasons(const std::vector<Conflict>& conflicts) {
  std::vector<std::string> lines;
  lines.reserve(conflicts.size());
  for (const auto& one : conflicts) lines.push_back(printable(one.path + ": " + one.reason));
  return lines;
}

/// What deserves a second look comes last, where no long list can push it off the screen.
void print_plan(const ApplyOutcome& plan, const Wording& wording, const Output& output) {
  auto table = change_table();
  std::vector<std::string> executables;
  std::vector<std::string> leaving_links;
  for (const auto& file : plan.files) {
    const auto link = file.link_target ? "-> " + *file.link_target : "";
    table.add(change_row(file.change, {file.is_merged ? "merged with your edits" : link}));
    if (file.is_new_executable) executables.push_back(printable(file.change.path));
    if (file.leaves_project) leaving_links.push_back(printable(file.change.path + " " + link));
  }
  output.line(about(plan, wording.heading) + " " + output.paint(Style::bold, printable(plan.project_path)) +
              ":");
  table.print(output);
  if (!plan.files.empty()) output.line(describe(plan.totals));
  print_section(output, Style::yellow, "Left out:", with_reasons(plan.left_out));
  print_section(output, Style::yellow, "New executables:", executables);
  print_section(output, Style::red, "Links that point out of the project:", leaving_links);
  print_section(output, Style::red, "Conflicts:", with_reasons(plan.conflicts));
  output.line();
}

int conclude(const ApplyOutcome& outcome, const Consent& consent, const Wording& wording) {
  using enum ApplyStatus;
  const auto status = outcome.status;
  if (consent.json) print_json(protocol::apply_shape().shape().render(outcome));
  if (status == declined) err().line("Nothing was written.");
  if (status == conflict) {
    complain(fmt::format("Nothing was written, because of conflicts in {}. {}",
                         counted(std::ssize(outcome.conflicts), "file"),
                         about(outcome, wording.after_conflict)));
  }
  if (status == incomplete) {
    complain(fmt::format("The project lacks some of the work of {}. {}", outcome.experiment_id,
                         outcome.files.empty()
                             ? "Nothing was written."
                             : about(outcome, "The rest was applied; `sandbox-mcp undo {}` reverts it.")));
  }
  if (status != applied && status != undone && status != dry_run) return kFailure;
  if (consent.json) return 0;
  out().line(outcome.files.empty() ? about(outcome, wording.nothing_to_do)
             : status == dry_run   ? "This was a dry run: nothing was written."
                                   : about(outcome, wording.done));
  return 0;
}

/// `request(approved)` writes only if it is given the digest of what it would write.
int ask_and_write(const std::function<ApplyOutcome(std::optional<std::string>)>& request,
                  const MergeConsent& consent, const Wording& wording, store::StateDirectory& state) {
  // Nothing else refers to the contents of a plan.
  const auto lease = consent.patch ? state.lease_contents() : nullptr;
  auto plan = request(std::nullopt);
  while (true) {
    const bool needs_approval = plan.status == ApplyStatus::needs_approval;
    const bool asks = needs_approval && !consent.yes && can_ask();
    const bool has_news = !plan.files.empty() || !plan.conflicts.empty() || !plan.left_out.empty();
    for (const auto& file : plan.files) {
      if (consent.patch) print_for_reading(file.change, state);
    }
    if (has_news && (asks || !consent.json)) print_plan(plan, wording, asks ? err() : out());
    warn_each(plan.warnings);
    if (needs_approval && !consent.yes && !asks) {
      complain("Nothing was written, since there is no terminal to ask on. Pass --yes to go ahead.");
      break;
    }
    if (asks && !confirm(wording.question)) plan.status = ApplyStatus::declined;
    if (plan.status != ApplyStatus::needs_approval) break;

    // A write that has begun is finished, and a signal before that stops it from beginning.
    const Interrupts interrupts(Interrupts::Mode::cancel);
    auto outcome = request(plan.digest);
    if (outcome.status == ApplyStatus::applied || outcome.status == ApplyStatus::incomplete ||
        outcome.status == ApplyStatus::undone) {
      warn_each(outcome.warnings, plan.warnings);
      return conclude(outcome, consent, wording);
    }
    Interrupts::end_if_signalled();
    plan = std::move(outcome);
    const std::string news = "Nothing was written, since the sandbox or the project changed meanwhile.";
    if (!asks && plan.status == ApplyStatus::needs_approval) {
      complain(news + " Run this again.");
      break;
    }
    err().line(news + "\n");
  }
  return conclude(plan, consent, wording);
}

}  // namespace

int run(Client& client, const Diff& command) {
  const auto id = client.resolve(command.id);
  const auto experiment = client.experiment(id);
  const auto globs = as_in_sandbox(command.paths, experiment);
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

int run(Client& client, const Apply& command) {
  const auto id = client.resolve(command.id);
  const auto globs = as_in_sandbox(command.paths, client.experiment(id));
  const auto request = [&](std::optional<std::string> approved) {
    return client.call(actors::ApplyChanges{id, globs, command.dry_run, std::move(approved)});
  };
  auto wording = kApplying;
  if (!globs.empty()) wording.nothing_to_do = "Nothing to apply: {} has nothing new in those paths.";
  return ask_and_write(request, command, wording, client.state());
}

int run(Client& client, const Undo& command) {
  const auto id = client.resolve(command.id);
  const auto request = [&](std::optional<std::string> approved) {
    return client.call(actors::UndoApply{id, command.dry_run, std::move(approved)});
  };
  return ask_and_write(request, command, kUndoing, client.state());
}

}  // namespace sandbox::app::cli

// `apply` and `undo`.
#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/diff_text.hpp"
#include "app/cli/layout.hpp"
#include "app/cli/typed_paths.hpp"
#include "protocol/shapes/merge_shapes.hpp"

namespace sandbox::app::cli {
namespace {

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

constexpr Wording kBranching{.heading = "The commits of {} for",
                             .question = "Put them on that branch?",
                             .nothing_to_do = "Nothing to apply: {} has nothing new for that branch.",

                             .done = "The branch has them. `sandbox-mcp undo {}` takes them back."};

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

void print_commits(const BranchChange& branch, const Output& output) {
  output.line(fmt::format("  branch {}", output.paint(Style::bold, printable(branch.name))));
  for (const auto& commit : branch.commits) {
    output.line(fmt::format("  {} {}", output.paint(Style::yellow, commit.id.substr(0, 7)),
                            printable(abbreviate(commit.subject, 200))));
    if (!commit.paths.empty())
      output.line("          " + output.paint(Style::dim, printable(some_of(commit.paths))));
  }
  output.line();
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
  if (plan.branch) print_commits(*plan.branch, output);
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
  if (status == conflict && outcome.branch) {
    complain(printable("The branch was not changed. " + outcome.conflicts.at(0).path + ": " +
                       outcome.conflicts.at(0).reason + "."));
  } else if (status == conflict) {
    complain(fmt::format("Nothing was written, because of conflicts in {}. {}",
                         counted(std::ssize(outcome.conflicts), "file"),
                         about(outcome, wording.after_conflict)));
  }
  if (status == incomplete) {
    complain(fmt::format("The project lacks some of the work of {}. {}", outcome.experiment_id,
                         !outcome.has_work()
                             ? "Nothing was written."
                             : about(outcome, "The rest was applied; `sandbox-mcp undo {}` reverts it.")));
  }
  if (status != applied && status != undone && status != dry_run) return kFailure;
  if (consent.json) return 0;
  out().line(!outcome.has_work() ? about(outcome, wording.nothing_to_do)
             : status == dry_run ? "This was a dry run: nothing was written."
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
    const bool has_news = plan.has_work() || !plan.conflicts.empty() || !plan.left_out.empty();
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

int run(Client& client, const Apply& command) {
  const auto id = client.resolve(command.id);
  const auto globs = as_in_sandbox(command.paths, client.experiment(id));
  const auto request = [&](std::optional<std::string> approved) {
    return client.call(actors::ApplyChanges{id, globs, command.dry_run, std::move(approved), command.branch});
  };
  auto wording = command.branch ? kBranching : kApplying;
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

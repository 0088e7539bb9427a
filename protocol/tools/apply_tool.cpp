#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/log.hpp"
#include "core/base/paths.hpp"
#include "protocol/asking/approval_text.hpp"
#include "protocol/asking/person.hpp"
#include "protocol/shapes/merge_shapes.hpp"
#include "protocol/tools/all.hpp"
#include "protocol/tools/flow.hpp"

namespace sandbox::protocol {
namespace {

using actors::ApplyChanges;

/// Of questions in a row whose yes was overtaken by changes.
constexpr int kMaxRounds = 3;

struct ShownApply {
  ApplyOutcome outcome;
  std::optional<std::string> next;
  /// Of what was cut.
  std::vector<std::string> notes;
};

Shape<ShownApply> shown_apply_shape() {
  return Object<ShownApply>()
      .embed(&ShownApply::outcome, apply_shape())
      .field("truncated", [](const ShownApply& shown) { return !shown.notes.empty(); })
      .field("note",
             [](const ShownApply& shown) {
               return shown.notes.empty() ? std::nullopt : std::optional(join(shown.notes, " "));
             })
      .field("next", &ShownApply::next);
}

/// Keeps a result under the size at which clients start to cut it themselves.
void cut_lists(ShownApply& shown) {
  const auto fitting = [](const auto& items, const auto& shape, std::int64_t room) {
    const auto overflows = [&](const auto& item) {
      return (room -= std::ssize(dump(shape.render(item)))) < 0;
    };
    return static_cast<std::size_t>(std::ranges::find_if(items, overflows) - items.begin());
  };
  const auto cut = [&](const char* name, auto& items, const auto& shape, std::int64_t room) {
    const auto count = fitting(items, shape, room);
    if (count == items.size()) return;
    shown.notes.push_back(fmt::format("{} lists {} of {}.", name, count, items.size()));
    items.resize(count);
  };
  constexpr auto kFileBytes = 16 * kKiB;
  const auto file_shape = touched_file_shape();
  auto& files = shown.outcome.files;
  if (fitting(files, file_shape, kFileBytes) < files.size()) {
    std::ranges::sort(files, {}, [](const TouchedFile& file) {
      return std::tuple(!file.leaves_project, !file.is_new_executable, std::string_view(file.change.path));
    });
  }
  cut("files", files, file_shape, kFileBytes);
  cut("conflicts", shown.outcome.conflicts, conflict_shape(), 8 * kKiB);
  cut("left_out", shown.outcome.left_out, conflict_shape(), 8 * kKiB);
  if (auto& branch = shown.outcome.branch) {
    constexpr std::size_t kPathsOfEach = 20;
    for (auto& commit : branch->commits) commit.paths.resize(std::min(commit.paths.size(), kPathsOfEach));
    cut("commits", branch->commits, commit_shape(), 8 * kKiB);
  }
  if (!shown.notes.empty()) shown.notes.emplace_back("totals counts every file.");
}

/// What all calls of the tool share.
struct Setup {
  Shape<ShownApply> shape;
  std::chrono::milliseconds max_wait;
  /// How a person starts the program on this server's state.
  std::string program;
};

std::string program_for(const Settings& settings) {
  std::error_code error;
  const auto usual =
      std::filesystem::weakly_canonical(expand_home(Settings().state_dir, settings.home), error);
  if (!error && usual == settings.state_dir) return "sandbox-mcp";
  return fmt::format("SANDBOX_MCP_STATE_DIR={} sandbox-mcp", quote_command({settings.state_dir}));
}

/// Why nothing was written, and what the agent should do about it.
const char* advice_for(Verdict verdict) {
  switch (verdict) {
    case Verdict::declined:
      return "The user declined. Do not call apply_changes again unless they ask.";
    case Verdict::dismissed:
      return "The question was dismissed. Do not call apply_changes again unless the user asks.";
    case Verdict::unticked:
      return "The form came back with its box not ticked. Do not call apply_changes again unless the user "
             "asks.";
    case Verdict::pending:
      return "The user has not answered yet, and the question stays open. Call apply_changes again now, with "
             "the same arguments, to wait for the answer: a yes takes effect only in that call.";
    case Verdict::lapsed:
      return "The question has expired, was answered before, or belongs to another call. Tell the user, and "
             "call apply_changes again if they want to be asked anew.";
    case Verdict::yes:
      return "The sandbox or the project changed each time that the user was asked. Stop what is writing to "
             "them, such as a background job, then call apply_changes again.";
    case Verdict::unreachable:
      break;
  }
  return "Only the user can approve, and this client cannot ask them. Give them the command below; do not "
         "run it yourself.";
}

bool is_refusal(Verdict verdict) {
  return verdict == Verdict::declined || verdict == Verdict::dismissed || verdict == Verdict::unticked;
}

/// One call of the tool.
class ApplyCall {
 public:
  ApplyCall(std::shared_ptr<const Setup> setup, ApplyChanges request, ToolCall call)
      : setup_(std::move(setup)),
        request_(std::move(request)),
        subject_(sha256_of(
            dump(Json::array({request_.experiment_id, request_.paths, request_.branch.value_or("")})))),
        service_(call.service),
        caller_(std::move(call.caller)),
        person_(request_.dry_run ? nullptr : std::move(call.person)),
        receiver_(std::move(call.receiver)) {
    // One deadline for all the steps.
    if (setup_->max_wait.count() != 0) caller_.deadline = std::chrono::steady_clock::now() + setup_->max_wait;
  }

  static Flow run(ApplyCall call) try {
    const auto& person = call.person_;
    auto answer = person ? person->take_answer(call.subject_) : std::nullopt;
    while (true) {
      auto outcome = co_await call.attempt(answer);
      // It may be a call that came to take up an open question.
      if (person && call.caller_.cancellation.stop_requested()) person->withdraw(call.subject_);
      if (!outcome) co_return call.receiver_(tl::unexpected<Error>(outcome.error()));
      if (answer && is_refusal(answer->verdict)) co_return call.give_up(std::move(*outcome), answer->verdict);
      if (outcome->status != ApplyStatus::needs_approval) {
        if (person) person->withdraw(call.subject_);
        auto next = call.next_after(*outcome);
        co_return call.finish({std::move(*outcome), std::move(next)});
      }
      if (!person) co_return call.give_up(std::move(*outcome), Verdict::unreachable);
      const int round = answer ? answer->round + 1 : 0;
      if (answer && (answer->verdict != Verdict::yes || round >= kMaxRounds))
        co_return call.give_up(std::move(*outcome), answer->verdict);
      answer = co_await call.ask(*outcome, round);
      if (answer->verdict != Verdict::yes) co_return call.give_up(std::move(*outcome), answer->verdict);
    }
  } catch (const std::exception& error) {
    call.receiver_(tl::unexpected<Error>(internal_error(error)));
  }

 private:
  Called<Result<ApplyOutcome>> attempt(const std::optional<Answer>& answer) const {
    auto request = request_;
    if (answer && answer->verdict == Verdict::yes) request.approved = answer->digest;
    return Called<Result<ApplyOutcome>>([&service = service_, request, caller = caller_](auto callback) {
      service.call(request, std::move(callback), caller);
    });
  }

  Called<Answer> ask(const ApplyOutcome& plan, int round) const {
    const Question question{
        .subject = subject_,
        .digest = plan.digest,
        .round = round,
        .message = approval_text(
            plan, plan.branch ? command("diff") + " --commits" : apply_command(" --dry-run --patch"),
            round > 0),
        .label = kApprovalLabel};
    // A yes at the last moment must leave time to write.
    const auto until =
        caller_.deadline ? std::optional(*caller_.deadline - setup_->max_wait / 10) : std::nullopt;
    log::info("awaiting_approval", {{"experiment_id", plan.experiment_id}});
    return Called<Answer>([person = person_, question, until](auto callback) {
      person->ask(question, until, std::move(callback));
    });
  }

  void give_up(ApplyOutcome plan, Verdict verdict) {
    plan.status = is_refusal(verdict) ? ApplyStatus::declined : ApplyStatus::needs_approval;
    // Some clients decline without showing the question.
    const auto* lead = is_refusal(verdict) ? "If they saw no question, they" : "The user";
    finish({std::move(plan),
            fmt::format("Nothing was written. {} {} can review and apply the changes in a terminal with: {}",
                        advice_for(verdict), lead, apply_command())});
  }

  std::optional<std::string> next_after(const ApplyOutcome& outcome) const {
    if (outcome.status == ApplyStatus::conflict && outcome.branch)
      return "Nothing was written. Mend what conflicts says, with git in the sandbox if need be, and call "
             "again.";
    if (outcome.status == ApplyStatus::conflict) {
      return "Nothing was written. Make the sandbox's version of each path in conflicts agree with the "
             "host's, or pass 'paths' to apply the other files, and call again.";
    }
    if (outcome.status == ApplyStatus::incomplete) {
      return fmt::format(
          "{}, and the project lacks some of the work: left_out and warnings say which and why. Tell the "
          "user.{}",
          !outcome.has_work() ? "Nothing was written" : "The listed files were written",
          !outcome.has_work() ? "" : " They can revert the files with: " + command("undo"));
    }
    if (outcome.status != ApplyStatus::applied) return std::nullopt;
    if (!outcome.has_work()) return "There was nothing new to write.";
    if (outcome.branch)
      return "The commits are on the branch. The user can take them back with: " + command("undo");
    return "The changes are in the project. The user can revert them with: " + command("undo");
  }

  std::string command(const char* verb) const {
    return setup_->program + " " + quote_command({verb, request_.experiment_id});
  }

  std::string apply_command(const char* options = "") const {
    const auto& paths = request_.paths;
    if (request_.branch) return command("apply") + " " + quote_command({"--branch", *request_.branch});
    return command("apply") + options + (paths.empty() ? "" : " -- " + quote_command(paths));
  }

  void finish(ShownApply shown) {
    cut_lists(shown);
    receiver_(ToolOutput{setup_->shape.render(shown)});
  }

  std::shared_ptr<const Setup> setup_;
  ApplyChanges request_;
  std::string subject_;
  actors::Service& service_;
  Caller caller_;
  std::shared_ptr<Person> person_;
  OutputReceiver receiver_;
};

}  // namespace

std::vector<Tool> apply_tools(const Settings& settings) {
  const ToolInfo info{
      "apply_changes", "Apply the changes to the project", Effect::applies,
      "Write the experiment's changes into the project on the host, once the user approves. The server asks "
      "them itself. It merges with their own edits, all or nothing, "
      "and a second apply adds only what is new. It also works after a destroy. status is APPLIED, "
      "INCOMPLETE, DRY_RUN, "
      "CONFLICT, DECLINED or NEEDS_APPROVAL: only the first two write, and 'next' says what to do."};
  const auto arguments =
      Declare<ApplyChanges>(info)
          .experiment_id()
          .optional("paths", &ApplyChanges::paths,
                    "Globs or folders, to apply only those. Ignored files can be named.",
                    {.max = 100, .max_bytes = 1000})
          .optional("branch", &ApplyChanges::branch,
                    "Leave the project's files alone, and put the sandbox's commits on this new git branch. "
                    "What is "
                    "uncommitted becomes a last commit.",
                    {.max_bytes = 200})
          .optional("dry_run", &ApplyChanges::dry_run, "Only say what would be written, and ask nobody.");
  const auto setup = std::make_shared<const Setup>(
      Setup{shown_apply_shape(), std::chrono::seconds(settings.max_wait_seconds), program_for(settings)});
  const auto start = [arguments, setup](ToolCall call) {
    auto request = arguments.read_object("", call.arguments);
    ApplyCall::run({setup, std::move(request), std::move(call)});
  };
  return {
      {.listing = tool_listing(info, arguments.schema(), setup->shape.schema), .call = start, .asks = true}};
}

}  // namespace sandbox::protocol

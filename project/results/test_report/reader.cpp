#include "project/results/test_report/reader.hpp"

#include <algorithm>
#include <list>
#include <vector>

#include "project/results/test_report/junit.hpp"
#include "project/results/test_report/line_splitter.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/summarize.hpp"

namespace sandbox::test_report {
namespace {

// Turborepo runs ten tasks at once, and pnpm four.
constexpr std::size_t kMaxTasks = 16;
constexpr std::size_t kStreamCapacity = 10'000;
constexpr std::size_t kTaskCapacity = 200;

using Parsers = std::vector<std::unique_ptr<Parser>>;

Parsers make_parsers(std::size_t capacity) {
  Parsers parsers;
  parsers.reserve(kParserFactories.size());
  for (const auto make_parser : kParserFactories) parsers.emplace_back(make_parser())->set_capacity(capacity);
  return parsers;
}

/// False if one parser kept the line to itself.
bool hand_out(std::string_view line, const Parsers& parsers) {
  if (const auto quoting = std::ranges::find_if(parsers, &Parser::is_quoting); quoting != parsers.end()) {
    (*quoting)->read_line(line);
    return false;
  }
  for (const auto& parser : parsers) parser->read_line(line);
  return true;
}

/// The prefix of a task's line, in the output of `pnpm -r`, Turborepo, `yarn workspaces foreach` or
/// concurrently. Group 1 tells tasks apart, and group 2 is the package.
Pattern::Match find_task_prefix(std::string_view line) {
  // `[web]: ` or `[0] `. Capitals are log levels, and `[gw0]` is one of pytest's own workers.
  static const Pattern bracketed(R"(^(\[(\d\d?|[@a-z][\w@/.:-]*)\]:?)(?: |$))");
  static const Pattern worker(R"(^gw\d+$)");
  // `packages/web test: ` or `web:test: `. The task's name tells these from prose.
  static const Pattern task(
      R"(^(([\w@/.-]+)[ :](?:[\w-]+[:_-])?(?:test|spec|unit|e2e|integration|coverage|check|lint|build)[\w:-]*:))"
      R"((?: |$))");
  if (line.starts_with(' ') || line.find_first_of(":]") == std::string_view::npos) return std::nullopt;
  const auto found = (line.starts_with('[') ? bracketed : task).find(line);
  return found && !worker.find(found[2]) ? found : std::nullopt;
}

/// Hands one stream's lines to every parser. Lines behind a task's prefix interleave with those of other
/// tasks, so each prefix has parsers of its own.
class StreamReader {
 public:
  StreamReader() {
    for (const auto& parser : parsers_) ended_.push_back({.framework = parser->findings_so_far().framework});
  }
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  void feed(std::string_view bytes) { lines_.feed(bytes); }

  /// This and `finish` have an entry for each of `kParserFactories`.
  std::vector<Findings> findings_so_far() const {
    auto all = ended_;
    for (std::size_t index = 0; index < all.size(); ++index) {
      all[index].add(parsers_[index]->findings_so_far());
      for (const auto& task : tasks_) all[index].add(task.parsers[index]->findings_so_far());
    }
    return all;
  }

  std::vector<Findings> finish() {
    lines_.finish();
    for (auto& task : tasks_) end_task(task);
    for (std::size_t index = 0; index < ended_.size(); ++index) ended_[index].add(parsers_[index]->finish());
    return ended_;
  }

 private:
  struct Task {
    std::string prefix;
    std::string package;
    Parsers parsers;
  };

  void read_line(std::string_view line) {
    const auto prefix = hand_out(line, parsers_) ? find_task_prefix(line) : std::nullopt;
    if (!prefix) return;
    if (const auto known = std::ranges::find(tasks_, prefix[1], &Task::prefix); known != tasks_.end()) {
      tasks_.splice(tasks_.end(), tasks_, known);
    } else {
      if (tasks_.size() == kMaxTasks) end_quietest_task();
      tasks_.push_back({std::string(prefix[1]), std::string(prefix[2]), make_parsers(kTaskCapacity)});
    }
    hand_out(line.substr(prefix[0].size()), tasks_.back().parsers);
  }

  /// One that has printed its counts goes before one that is only slow.
  void end_quietest_task() {
    auto task = std::ranges::find_if(tasks_, [](const Task& candidate) {
      return std::ranges::any_of(
          candidate.parsers, [](const auto& parser) { return parser->findings_so_far().counts.has_value(); });
    });
    if (task == tasks_.end()) task = tasks_.begin();
    end_task(*task);
    tasks_.erase(task);
  }

  void end_task(Task& task) {
    for (std::size_t index = 0; index < ended_.size(); ++index) {
      auto found = task.parsers[index]->finish();
      found.failures.attribute_to(task.package);
      ended_[index].add(found);
    }
  }

  Parsers parsers_ = make_parsers(kStreamCapacity);
  /// The one that printed last is last.
  std::list<Task> tasks_;
  std::vector<Findings> ended_;
  LineSplitter lines_{[this](std::string_view line) { read_line(line); }};
};

}  // namespace
}  // namespace sandbox::test_report

namespace sandbox {

/// Each stream has its own parsers, so the order in which their chunks arrive cannot matter.
struct TestOutputReader::State {
  test_report::StreamReader out;
  test_report::StreamReader err;
  test_report::OwnReports own_reports;
  test_report::Findings reports{.framework = "junit"};
  test_report::TestCommand command;
  bool lost_report = false;
};

TestOutputReader::TestOutputReader() : state_(std::make_unique<State>()) {}

TestOutputReader::~TestOutputReader() = default;

void TestOutputReader::feed_stdout(std::string_view bytes) { state_->out.feed(bytes); }

void TestOutputReader::feed_stderr(std::string_view bytes) { state_->err.feed(bytes); }

void TestOutputReader::feed_own_report(std::string_view bytes) { state_->own_reports.feed(bytes); }

void TestOutputReader::note_lost_report() { state_->lost_report = true; }

void TestOutputReader::set_command(std::string_view command, const std::string& manifest) {
  state_->command = test_report::read_test_command(command, manifest);
}

bool TestOutputReader::wants_reports() const {
  return test_report::leaves_gaps(keep_genuine(state_->out.findings_so_far(), state_->err.findings_so_far(),
                                               state_->own_reports, state_->command, std::nullopt)
                                      .findings);
}

void TestOutputReader::feed_junit_report(std::string_view xml) {
  test_report::read_junit_report(xml, state_->reports);
}

TestSummary TestOutputReader::finish(std::optional<int> exit_code, const std::optional<std::string>& runner) {
  return test_report::summarize({.genuine = keep_genuine(state_->out.finish(), state_->err.finish(),
                                                         state_->own_reports, state_->command, exit_code),
                                 .reports = state_->reports,
                                 .command = state_->command,
                                 .incidents = state_->own_reports.incidents(),
                                 .has_hooked_run = !state_->own_reports.by_runner().empty(),
                                 .lost_report = state_->lost_report,
                                 .exit_code = exit_code,
                                 .runner = runner});
}

}  // namespace sandbox

#include <map>
#include <set>
#include <utility>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

// Crashes past this many keep Node's own message.
constexpr std::size_t kMaxCrashes = 200;

std::string_view unquote(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '\'' || text.front() == '"' || text.front() == '`');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string unescape_tap(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at, 2) == "\\#" || text.substr(at, 2) == "\\\\") ++at;
    plain += text[at];
  }
  return plain;
}

/// Reads both reporters. In TAP a YAML block follows each `not ok`; spec lists failures after its summary.
class NodeTestParser final : public Parser {
 public:
  NodeTestParser() : Parser("node:test") {}

  void read_line(std::string_view line) override {
    note_progress(trim(line));
    if (trim(line).starts_with("▶ ") && suites_.size() < capacity()) {
      suites_.insert(Failure(trim(line).substr(std::string_view("▶ ").size())).name());
    }
    if (current_ && (line.empty() || line.starts_with(detail_indent_))) {
      if (line.empty()) return;
      const auto detail = line.substr(detail_indent_.size());
      return in_spec_list_ ? read_spec_detail(detail) : read_yaml(detail);
    }
    close_failure();
    if (read_summary(line)) return;
    if (line == "✖ failing tests:") {
      in_spec_list_ = true;
    } else if (line.starts_with("✖ ")) {
      read_spec_failure(line);
    } else if (in_spec_list_ && line.starts_with("test at ")) {
      declared_at_ = line.substr(8);
    } else if (!line.empty()) {
      in_spec_list_ = false;
      if (line.starts_with("TAP version ")) {
        if (findings().is_midway) findings().stop("A run of node:test ended before its summary.");
        unclaimed_ = {};
        in_tap_ = true;
      }
      if (trim(line).starts_with("not ok ")) return read_tap_failure(line);
      note_crash(line);
    }
  }

  Findings finish() override {
    close_failure();
    end_summary();
    findings().failures.append(so_far_);
    return std::move(findings());
  }

 private:
  enum class Block { other, error, stack };
  /// A `suite` fails in its own hook. A todo, or a parent of a failed test, is `ignored`.
  enum class Kind { test, suite, crashed_file, ignored };

  bool read_summary(std::string_view line) {
    static const Pattern count_line(R"(^(?:#|ℹ) (tests|suites|pass|fail|cancelled|skipped|todo) (\d+)$)");
    const auto found =
        line.starts_with("# ") || line.starts_with("ℹ ") ? count_line.find(line) : std::nullopt;
    // In TAP, all that a test prints becomes a comment, so only Node can print a plan.
    const bool follows_plan = std::exchange(after_plan_, line.starts_with("1.."));
    if (!found || found[1] == "tests") end_summary();
    if (!found) return false;
    const auto key = found[1];
    if (key == "tests") summary_ = {.is_framed = follows_plan};
    if (!summary_) return true;
    const auto count = parse_count(found[2]);
    has_result_ = has_result_ || key == "pass" || key == "fail";
    if (key == "pass") summary_->counts += {.passed = count};
    if (key == "fail" || key == "cancelled") summary_->counts += {.failed = count};
    if (key == "skipped" || key == "todo") summary_->counts += {.skipped = count};
    if (key == "todo" && line.starts_with("ℹ ")) summary_->is_framed = true;
    if (key == "todo") end_summary();
    return true;
  }

  void end_summary() {
    const auto summary = std::exchange(summary_, {});
    if (!std::exchange(has_result_, false) || (in_tap_ && findings().is_midway && !summary->is_framed))
      return;
    findings().add_summary(*summary);
    findings().failures.append(std::exchange(unclaimed_, {}));
    findings().is_midway = in_tap_ = false;
    so_far_ = {};
  }

  /// Each result has a duration, by which it is told from other runners'.
  void note_progress(std::string_view text) {
    static const Pattern spec_result(R"(^(?:✔|(✖)) (.*) \(\d+\.\d+ms\)$)");
    if (text.starts_with("duration_ms: ") && in_tap_) findings().is_midway = findings().is_framed = true;
    const auto found = text.ends_with("ms)") && !in_spec_list_ ? spec_result.find(text) : std::nullopt;
    if (!found) return;
    findings().is_midway = findings().is_framed = true;
    // A suite's line follows those of its tests, and a line with its name precedes them.
    if (!found[1].empty() && !suites_.contains(Failure(found[2]).name())) so_far_.add_test(Failure(found[2]));
  }

  void read_tap_failure(std::string_view line) {
    static const Pattern result(R"(^( *)not ok \d+ (?:- )?(.*?)( # (?i:TODO|SKIP).*)?$)");
    const auto found = result.find(line);
    if (!found || !found[3].empty()) return;
    open_failure(unescape_tap(found[2]), found[1]);
    keep_crash_of(current_->name());
  }

  void read_spec_failure(std::string_view line) {
    static const Pattern result(R"(^✖ (.*?)(?: \([\d.]+ms\)( # .*)?)?$)");
    const auto found = result.find(line);
    if (!found) return;
    if (!in_spec_list_) return keep_crash_of(Failure(found[1]).name());
    open_failure(found[1], "");
    if (!found[2].empty()) kind_ = Kind::ignored;
    locate_declaration(std::exchange(declared_at_, {}));
  }

  void read_spec_detail(std::string_view line) {
    if (line == "'test failed'") kind_ = Kind::crashed_file;
    if (trim(line).starts_with("at Suite.runHook ")) kind_ = Kind::suite;
    current_->read_line(unquote(line));
  }

  void read_yaml(std::string_view line) {
    if (line.starts_with(' ')) {
      if (block_ == Block::error) current_->add_to_message(line);
      if (block_ == Block::stack) current_->read_frame(trim(line));
      return;
    }
    block_ = Block::other;
    if (line == "...") return close_failure();
    const auto value = unquote(trim(line.substr(line.find(':') + 1)));
    if (line.starts_with("location:")) locate_declaration(value);
    if (line == "type: 'suite'") kind_ = Kind::suite;
    if (line.starts_with("exitCode:") && kind_ == Kind::test) kind_ = Kind::crashed_file;
    if (line.starts_with("stack:")) block_ = Block::stack;
    if (line.starts_with("error: |")) {
      block_ = Block::error;
    } else if (line.starts_with("error:")) {
      current_->add_to_message(value);
    } else if (line.starts_with("failureType:")) {
      is_node_ = true;
      if (value == "subtestsFailed") kind_ = Kind::ignored;
    }
  }

  void locate_declaration(std::string_view text) {
    static const Pattern place(R"(^(.+):(\d+):\d+$)");
    if (const auto found = place.find(text)) current_->locate(found[1], found[2]);
  }

  /// A file that crashes is reported only as "test failed"; the cause is in what it printed before.
  void note_crash(std::string_view line) {
    static const Pattern thrown(R"(^(?:# )?(\w*Error(?: \[\w+\])?: .*))");
    if (!contains(line, "Error")) return;
    if (const auto found = thrown.find(line)) last_thrown_ = found[1];
  }

  void keep_crash_of(const std::string& name) {
    if (!last_thrown_.empty() && crashes_.size() < kMaxCrashes) crashes_[name] = last_thrown_;
    last_thrown_.clear();
  }

  void open_failure(std::string_view name, std::string_view indent) {
    current_.emplace(name);
    detail_indent_ = std::string(indent) + "  ";
    block_ = Block::other;
    kind_ = Kind::test;
    is_node_ = in_spec_list_;
  }

  void close_failure() {
    if (!current_) return;
    const auto crash = crashes_.extract(current_->name());
    if (!is_node_) return unclaimed_.take(current_);
    if (kind_ == Kind::ignored) return current_.reset();
    if (kind_ == Kind::crashed_file) {
      if (crash) current_->replace_message(crash.mapped());
      ++findings().failed_to_load;
    }
    current_->is_error = kind_ != Kind::test;
    findings().failures.take(current_);
  }

  /// Other tools print `not ok` too. A failure without Node's own keys waits for Node's summary.
  bool is_node_ = false;
  FailureLog unclaimed_;
  /// The one being read, and whether it has more than its first line.
  std::optional<Summary> summary_;
  bool has_result_ = false;
  bool in_tap_ = false;
  bool after_plan_ = false;
  /// What the spec reporter has marked as failed, for a run that never gets to its list.
  FailureLog so_far_;
  std::set<std::string> suites_;
  bool in_spec_list_ = false;
  std::optional<JavaScriptError> current_;
  Kind kind_ = Kind::test;
  std::string detail_indent_;
  Block block_ = Block::other;
  std::string declared_at_;
  std::string last_thrown_;
  std::map<std::string, std::string> crashes_;
};

}  // namespace

std::unique_ptr<Parser> make_node_test_parser() { return std::make_unique<NodeTestParser>(); }

}  // namespace sandbox::test_report

#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

// Deeper groups would not fit in a failure's name.
constexpr std::size_t kMaxGroups = 8;

/// Reads what follows a `not ok`: a YAML block, whose keys differ by runner, or comments.
class FailedPoint : public Failure {
 public:
  FailedPoint(std::string_view description, std::size_t indent)
      : description_(description), indent_(indent) {}

  /// `comment` is the last before the point, and `groups` are the names around it.
  void name_after(const std::string& comment, const std::string& groups) {
    // tape names each test in a comment.
    const auto start = (is_tape_ && !comment.empty() ? comment + " > " : "") + groups;
    // Inside a test, a point is one assertion, and its description says what went wrong.
    if (message().empty() && !start.empty()) add_to_message(description_);
    rename(start + description_);
  }

  /// False if `line` is no part of the diagnostics.
  bool read_line(std::string_view line) {
    const auto text = trim(line);
    if (part_ == Part::yaml) {
      if (text.empty()) return true;
      const auto indent = line.find_first_not_of(' ');
      if (indent <= indent_) return false;
      const bool is_in_block = block_ != Block::none && indent > block_indent_;
      is_in_block ? read_block(text) : read_key(text, indent);
      return true;
    }
    if (part_ == Part::start && text == "---") {
      part_ = Part::yaml;
      return true;
    }
    static const Pattern structure(R"(^# (?:Subtest|\{ total|tests \d|time=))");
    if (part_ == Part::end || !text.starts_with('#') || structure.find(text)) return false;
    part_ = Part::comments;
    read_comment(text.substr(1));
    return true;
  }

 private:
  enum class Part { start, comments, yaml, end };
  enum class Block { none, other, message, diff, stack };

  void read_comment(std::string_view text) {
    // As Bats and Perl put it.
    static const Pattern place(R"((?:in test file|^ *at) (\S+?),? line (\d+))");
    if (const auto found = place.find(text)) return locate(found[1], found[2]);
    add_to_message(text);
  }

  void read_key(std::string_view text, std::size_t indent) {
    static const Pattern entry(R"re(^(\w+): *(?:"(.*)"|(.*))$)re");
    static const Pattern number(R"(^\d+$)");
    block_ = Block::none;
    if (text == "...") part_ = Part::end;
    const auto found = entry.find(text);
    if (!found) return;
    const auto key = found[1];
    const auto value = found[2].empty() ? found[3] : found[2];
    const bool is_compared = key == "expected" || key == "actual";
    if (value.starts_with('|') || value.starts_with('>')) {
      block_indent_ = indent;
      block_ = key == "stack" ? Block::stack : key == "diff" ? Block::diff : Block::other;
      if (key == "message" || (is_compared && is_tape_)) block_ = Block::message;
      if (is_compared && is_tape_) add_to_message(std::string(key) + ":");
      return;
    }
    if (key == "operator") is_tape_ = true;
    // Such a point stands for a test file's process.
    if (key == "exitCode") is_error = true;
    if (key == "message") add_to_message(value);
    if (is_compared && is_tape_) add_to_message(text);
    if (key == "at") locate_from(value, *this);
    if (key == "fileName" || key == "file") named_file_ = value;
    if ((key == "lineNumber" || key == "line") && number.find(value)) named_line_ = value;
    if (!has_line() && !named_file_.empty() && !is_library(named_file_)) locate(named_file_, named_line_);
  }

  void read_block(std::string_view text) {
    const bool is_change = (text.starts_with('-') && !text.starts_with("--- ")) ||
                           (text.starts_with('+') && !text.starts_with("+++ "));
    if (block_ == Block::message || (block_ == Block::diff && is_change)) add_to_message(text);
    if (block_ == Block::stack && !has_line()) locate_from(text, *this);
  }

  std::string description_;
  std::size_t indent_;
  bool is_tape_ = false;
  Part part_ = Part::start;
  Block block_ = Block::none;
  std::size_t block_indent_ = 0;
  std::string named_file_;
  std::string named_line_;
};

/// TAP from anything but node:test: tap, tape, Bats. Only points without subtests are counted.
class TapParser final : public Parser {
 public:
  TapParser() : Parser("tap") {}

  void read_line(std::string_view line) override {
    const auto text = trim(line);
    if (text.starts_with("duration_ms: ")) run_.is_node = true;
    if (current_ && current_->read_line(line)) return;
    close_failure();
    if (text.empty()) return;
    const auto indent = line.find_first_not_of(' ');
    if (text.starts_with("ok") || text.starts_with("not ok")) return read_point(text, indent);
    if (text.starts_with("# Subtest: ")) return open_group(text.substr(11), indent);
    if (line.starts_with("# ")) return read_comment(line);
    if (line.starts_with("1..")) return read_plan(line);
    if (text == "}" && !run_.groups.empty()) leave_groups(run_.last_indent = indent);
    if (line.starts_with("TAP version ")) {
      end_run();
      run_.has_version = true;
    } else if (line.starts_with("Bail out!")) {
      run_.found.failures.add_error(Failure("bail out", line));
    }
  }

  Findings finish() override {
    close_failure();
    end_run();
    return std::move(findings());
  }

 private:
  struct Group {
    std::string name;
    std::size_t indent;
  };

  struct Run {
    /// Without a version or a plan, "ok" is only a word.
    bool has_version = false;
    bool has_plan = false;
    bool is_node = false;
    Counts points;
    std::int64_t planned = 0;
    std::int64_t top_points = 0;
    Findings found{.framework = "tap"};
    std::vector<Group> groups;
    std::string last_comment;
    std::size_t last_indent = 0;
    std::size_t last_failed_indent = 0;
  };

  void read_point(std::string_view text, std::size_t indent) {
    static const Pattern point(
        R"(^(not )?ok(?: \d+|$) ?(?:- )?(.*?)(?: ?(# (?i:skip|todo).*?)| # time=\S+)?( \{)?$)");
    const auto found = point.find(text);
    if (!found) return;
    if (indent == 0) ++run_.top_points;
    // A parent follows its subtests, unless it opens a brace around them.
    const bool is_parent = std::exchange(run_.last_indent, indent) > indent;
    if (!found[4].empty()) return open_group(found[2], indent);
    leave_groups(indent);
    const bool skipped = !found[3].empty();
    if (skipped || found[1].empty()) {
      if (!is_parent) run_.points += skipped ? Counts{.skipped = 1} : Counts{.passed = 1};
      return;
    }
    if (std::exchange(run_.last_failed_indent, indent) > indent && is_parent) return;
    run_.points += {.failed = 1};
    // If it is a parent, none of its subtests failed.
    current_.emplace(found[2], indent).is_error = is_parent;
  }

  void read_plan(std::string_view line) {
    static const Pattern plan(R"(^1\.\.(\d+)(?: #.*)?$)");
    const auto found = plan.find(line);
    if (!found) return;
    if (run_.has_plan) end_run();
    run_.planned = parse_count(found[1]);
    run_.has_plan = true;
  }

  void read_comment(std::string_view line) {
    static const Pattern pass(R"(^# pass( +)\d+$)");
    if (line.starts_with("# { total: ")) return read_summary(line);
    run_.last_comment = line.substr(2);
    // tape's own totals count a skip as a pass, so they only tell who wrote the points.
    if (const auto found = line.starts_with("# pass ") ? pass.find(line) : std::nullopt) {
      run_.is_node = run_.is_node || found[1] == " ";
      run_.found.framework = "tape";
    }
  }

  /// Keys whose count is zero are left out.
  void read_summary(std::string_view line) {
    static const Pattern entry(R"( (\w+): (\d+)(.*))");
    Counts counts;
    for (auto found = entry.find(line); found; found = entry.find(found[3])) {
      const auto count = parse_count(found[2]);
      if (found[1] == "pass") counts += {.passed = count};
      if (found[1] == "fail") counts += {.failed = count};
      if (found[1] == "skip" || found[1] == "todo") counts += {.skipped = count};
    }
    run_.points = counts;
    run_.has_version = run_.has_plan = true;
    end_run();
  }

  void open_group(std::string_view name, std::size_t indent) {
    leave_groups(indent);
    run_.last_indent = indent;
    if (run_.groups.size() < kMaxGroups) run_.groups.push_back({Failure(name).name(), indent});
  }

  void leave_groups(std::size_t indent) {
    std::erase_if(run_.groups, [&](const Group& group) { return group.indent >= indent; });
  }

  void close_failure() {
    if (!current_) return;
    std::string groups;
    for (const auto& group : run_.groups) groups += group.name + " > ";
    current_->name_after(run_.last_comment, groups);
    if (current_->is_error) ++run_.found.failed_to_load;
    run_.found.failures.take(current_);
  }

  void end_run() {
    if (run_.has_plan) run_.found.counts = run_.points;
    const bool has_points = run_.points.total() > 0;
    run_.found.is_framed = run_.top_points > 0;
    run_.found.is_midway = run_.top_points < run_.planned || (has_points && !run_.has_plan);
    if (!run_.is_node && (run_.has_version || (run_.has_plan && has_points))) findings().add(run_.found);
    run_ = {};
  }

  Run run_;
  std::optional<FailedPoint> current_;
};

}  // namespace

std::unique_ptr<Parser> make_tap_parser() { return std::make_unique<TapParser>(); }

}  // namespace sandbox::test_report

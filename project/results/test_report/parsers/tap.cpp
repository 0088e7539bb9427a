#include <utility>
#include <vector>

#include "core/base/text.hpp"
#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/tap_failure.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {
namespace {

// Deeper groups would not fit in a failure's name.
constexpr std::size_t kMaxGroups = 8;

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
  std::optional<TapFailure> current_;
};

}  // namespace

std::unique_ptr<Parser> make_tap_parser() { return std::make_unique<TapParser>(); }

}  // namespace sandbox::test_report

#include <utility>

#include <fmt/format.h>

#include "project/results/test_report/parsers/all.hpp"
#include "project/results/test_report/parsers/traces.hpp"
#include "project/results/test_report/pattern.hpp"
#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {
namespace {

/// What stops a run before any runner reports: a compiler, a linter, a build tool, or an uncaught exception.
class StrayErrorParser final : public Parser {
 public:
  StrayErrorParser() : Parser("") { findings().is_last_resort = true; }

  void read_line(std::string_view line) override {
    if (explaining_ && read_explanation(line)) return;
    if (line.starts_with('/')) last_path_ = line;
    read_node_crash(line);
    read_ruby_crash(line);
    if (line.ends_with("not found") || contains(line, "No module named ")) read_missing_runner(line);
    if (PythonTraceback::starts_at(line)) python_crash_.emplace("uncaught exception");
    if (python_crash_) python_crash_->read_line(line);
    if (line.starts_with("CMake Error") || line == "* What went wrong:") return read_tool_heading(line);
    if (line.starts_with("configure: error: ")) return add_error(Failure("build", line));
    if (line.starts_with("[ERROR] ")) return read_maven_error(line);
    if (line.starts_with("e: ") || contains(line, "error") || contains(line, ": ERROR: "))
      read_compiler_error(line);
  }

  Findings finish() override {
    end_explanation();
    if (python_crash_) add_error(*python_crash_);
    if (ruby_crash_) add_error(*ruby_crash_);
    return std::move(findings());
  }

 private:
  /// As the shells and Python say it.
  void read_missing_runner(std::string_view line) {
    static const Pattern missing(
        R"(^\S+: (?:(?:line )?\d+: )?(?:No module named |\S*/)?)"
        R"((pytest|tox|jest|vitest|mocha|tap|tape|ava|bats|cargo|go|ctest|mvn|gradle|node|npm|npx|python3?|)"
        R"(bun|ruby|bundle|rake|rspec|meson))"
        R"((?:: (?:command )?not found)?$)");
    if (const auto found = missing.find(line))
      findings().stop(fmt::format(
          "The command went on after it could not find {}, so a suite may not have run.", found[1]));
  }

  void read_compiler_error(std::string_view line) {
    // GCC, Clang, javac, tsc and Meson; then Kotlin.
    static const Pattern common(
        R"(^(\S+\.\w+)[:(](\d+)(?:[:,]\d+)?\)?(?::| -) ((?:fatal )?error\b.*|ERROR: .*))");
    static const Pattern kotlin(R"(^e: (\S+\.kts?):(\d+):\d+ (.*))");
    static const Pattern eslint(R"(^ +(\d+):\d+  +error  (.*))");
    if (const auto found = (line.starts_with("e: ") ? kotlin : common).find(line)) {
      add_error(Failure("build", found[3], found[1], found[2]));
    } else if (const auto problem = eslint.find(line)) {
      add_error(Failure("lint", problem[2], last_path_, problem[1]));
    }
  }

  void read_maven_error(std::string_view line) {
    static const Pattern compiler(R"(^\[ERROR\] (\S+):\[(\d+),\d+\] (.*))");
    static const Pattern goal(R"(^\[ERROR\] Failed to execute goal .*?on project \S+ (.*))");
    // Maven ends by repeating the compiler's errors.
    if (maven_ended_) return;
    if (const auto found = compiler.find(line)) {
      return add_error(Failure("build", found[3], found[1], found[2]));
    }
    const auto found = goal.find(line);
    maven_ended_ = found || contains(line, "could not be resolved");
    if (!maven_ended_ || findings().failures.total() > 0) return;
    add_error(Failure("build", found ? found[1] : line.substr(line.find(' '))));
  }

  void add_error(const Failure& failure) { findings().failures.add_error(failure); }

  void read_tool_heading(std::string_view line) {
    static const Pattern cmake(R"(^CMake Error(?: at (\S+):(\d+) \(\w+\))?:?(.*))");
    // What a build tool says after a first error follows from that one.
    if (findings().failures.total() > 0) return;
    const auto found = cmake.find(line);
    explaining_ = found ? Failure("build", found[3], found[1], found[2]) : Failure("build");
  }

  bool read_explanation(std::string_view line) {
    const bool continues =
        line.empty() || line.starts_with(' ') || line.starts_with("> ") || explaining_->message().empty();
    continues ? explaining_->add_to_message(line) : end_explanation();
    return continues;
  }

  void end_explanation() {
    if (explaining_) add_error(*explaining_);
    explaining_.reset();
  }

  /// Node prints the throwing line under its place, then the error, and signs with its version.
  void read_node_crash(std::string_view line) {
    static const Pattern thrown(R"(^\w*Error(?: \[\w+\])?: )");
    static const Pattern place(R"(^((?:file://)?/\S+):(\d+)$)");
    if (line.starts_with('/') || line.starts_with("file://")) {
      const auto found = place.find(line);
      if (found && !is_library(found[1])) thrown_at_.locate(found[1], found[2]);
    }
    if (contains(line, "Error") && thrown.find(line)) {
      node_crash_ = std::exchange(thrown_at_, {});
      node_crash_->rename("uncaught exception");
    }
    if (!node_crash_) return;
    if (line == "Require stack:") node_crash_->end_message();
    if (!line.starts_with("Node.js v")) return node_crash_->read_line(line);
    add_error(*node_crash_);
    node_crash_.reset();
  }

  /// The first line has the innermost place, the message and the class.
  void read_ruby_crash(std::string_view line) {
    static const Pattern thrown(R"(^(\S+:\d+):in [`'].*?': (.* \([A-Z][\w:]*\))$)");
    if (const auto found = line.ends_with(')') && contains(line, ":in ") ? thrown.find(line) : std::nullopt) {
      locate_from(found[1], ruby_crash_.emplace("uncaught exception", found[2]));
    } else if (ruby_crash_ && !ruby_crash_->has_line() && line.starts_with("\tfrom ")) {
      locate_from(line, *ruby_crash_);
    }
  }

  std::optional<Failure> explaining_;
  /// ESLint names a file above its problems.
  std::string last_path_;
  bool maven_ended_ = false;
  JavaScriptError thrown_at_;
  std::optional<JavaScriptError> node_crash_;
  /// Only the last can have ended the process.
  std::optional<PythonTraceback> python_crash_;
  std::optional<Failure> ruby_crash_;
};

}  // namespace

std::unique_ptr<Parser> make_stray_error_parser() { return std::make_unique<StrayErrorParser>(); }

}  // namespace sandbox::test_report

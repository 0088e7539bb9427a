#include "project/results/test_report/command/shell_steps.hpp"

#include <optional>
#include <utility>

namespace sandbox::test_report {
namespace {

class StepReader {
 public:
  explicit StepReader(std::string_view text) : rest_(text) {}

  std::vector<ShellStep> read() {
    while (!rest_.empty()) {
      if (!read_operator()) read_word_part();
    }
    end_step(Join::sequence);
    return std::move(steps_);
  }

 private:
  using Join = ShellStep::Join;

  bool take(std::string_view sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  std::string_view take_until(std::size_t end) {
    const auto taken = rest_.substr(0, end);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool read_operator() {
    if (take("&&")) {
      end_step(Join::on_success);
    } else if (take("||")) {
      end_step(Join::on_failure);
    } else if (take("|&") || take("|")) {
      end_step(Join::pipe);
    } else if (take("<<")) {
      end_step(Join::sequence);
      step_.words = {"<<"};
      rest_ = {};
    } else if (take("&>") || take(">&") || take(">") || take("<")) {
      if (word_ == "1" || word_ == "2") word_.reset();
      end_word();
      is_redirecting_ = true;
    } else if (take(";") || take("\n") || take("&")) {
      end_step(Join::sequence);
    } else if (take(" ") || take("\t") || take("\r") || take("\\\n") || take("(") || take(")")) {
      end_word();
    } else if (!word_ && take("#")) {
      take_until(rest_.find('\n'));
    } else {
      return false;
    }
    return true;
  }

  void read_word_part() {
    if (!word_) word_.emplace();
    if (rest_.starts_with("$(")) {
      *word_ += take_until(end_of_substitution());
    } else if (const char quote = rest_[0]; take("'") || take("\"") || take("`")) {
      while (!rest_.empty() && !take({&quote, 1})) {
        if (quote != '\'') take("\\");
        *word_ += take_until(1);
      }
    } else {
      take("\\");
      *word_ += take_until(1);
    }
  }

  std::size_t end_of_substitution() const {
    int depth = 0;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == '(') ++depth;
      if (rest_[at] == ')' && --depth == 0) return at + 1;
    }
    return rest_.size();
  }

  void end_word() {
    if (!word_) return;
    if (std::exchange(is_redirecting_, false)) {
      step_.writes_file = step_.writes_file || (word_->size() > 1 && !word_->starts_with("/dev/"));
    } else if (word_ != "{" && word_ != "}") {
      step_.words.push_back(std::move(*word_));
    }
    word_.reset();
  }

  /// A line may end in an operator, which then joins the next line.
  void end_step(Join next) {
    end_word();
    if (!step_.words.empty()) steps_.push_back(std::exchange(step_, {}));
    if (next != Join::sequence) step_.join = next;
  }

  std::string_view rest_;
  std::optional<std::string> word_;
  bool is_redirecting_ = false;
  ShellStep step_;
  std::vector<ShellStep> steps_;
};

}  // namespace

std::vector<ShellStep> split_into_steps(std::string_view text) { return StepReader(text).read(); }

}  // namespace sandbox::test_report

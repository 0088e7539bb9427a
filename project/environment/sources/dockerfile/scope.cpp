#include "project/environment/sources/dockerfile/scope.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/recipe.hpp"
#include "project/environment/sources/dockerfile/syntax.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

/// Each line can double a value.
constexpr std::size_t kMaxExpandedBytes = 100'000;
constexpr int kMaxExpansionDepth = 20;

/// As a shell's `#`, `##`, `%` and `%%`.
std::string without_affix(const std::string& text, const std::string& operation, const std::string& pattern) {
  for (std::size_t count = 0; count <= text.size(); ++count) {
    const auto size = operation.size() == 1 ? count : text.size() - count;
    const auto cut = operation[0] == '#' ? size : text.size() - size;
    auto head = text.substr(0, cut);
    auto tail = text.substr(cut);
    if (glob_matches(pattern, operation[0] == '#' ? head : tail)) return operation[0] == '#' ? tail : head;
  }
  return text;
}

struct WordExpansion {
  const DockerfileScope& scope;
  re2::StringPiece rest;
  bool keeps_quotes = false;

  char take() {
    const char sign = rest[0];
    rest.remove_prefix(1);
    return sign;
  }

  /// Inside braces, if `depth` is above 0.
  // NOLINTNEXTLINE(misc-no-recursion): `depth` is bounded.
  std::string read(int depth) {
    if (depth > kMaxExpansionDepth) throw BadInstruction("its variables are nested too deeply");
    std::string value;
    char quote = 0;
    while (!rest.empty()) {
      const char sign = take();
      if (depth > 0 && quote == 0 && sign == '}') return value;
      if (!keeps_quotes && (quote == 0 ? sign == '"' || sign == '\'' : sign == quote)) {
        quote = quote == 0 ? sign : '\0';
      } else if (quote != '\'' && sign == '$') {
        value += variable(depth);
      } else {
        const bool escapes =
            quote != '\'' && sign == scope.escape && !rest.empty() &&
            ((quote == 0 && !keeps_quotes) || rest[0] == '$' || rest[0] == sign || rest[0] == quote);
        value += literal_value(std::string(1, escapes ? take() : sign));
      }
      if (value.size() > kMaxExpandedBytes) throw BadInstruction("a value is over 100 KB: put it in a file");
    }
    if (quote != 0) throw BadInstruction("a quote is not closed");
    if (depth > 0) throw BadInstruction("a ${ is not closed");
    return value;
  }

  /// After its dollar sign.
  // NOLINTNEXTLINE(misc-no-recursion): as above.
  std::string variable(int depth) {
    static const RE2 plain(R"(([A-Za-z_]\w*))", RE2::Latin1);
    static const RE2 braced(R"(\{([A-Za-z_]\w*)(\}|:?[-+?]|##?|%%?))", RE2::Latin1);
    std::string name;
    std::string operation = "}";
    if (!RE2::Consume(&rest, plain, &name) && !RE2::Consume(&rest, braced, &name, &operation)) {
      if (rest.empty() || rest[0] != '{') return "$$";
      throw BadInstruction("this form of ${...} is not supported: work the value out in a RUN");
    }
    const bool is_known = scope.values.contains(name);
    auto value = is_known ? scope.values.at(name) : "${" + name + "}";
    if (operation == "}") return value;

    auto word = read(depth + 1);
    const bool is_set = (is_known || name == "PATH") && (operation[0] != ':' || !value.empty());
    if (operation.ends_with('-')) return is_set ? value : word;
    if (operation.ends_with('+')) return is_set ? word : "";
    if (operation.ends_with('?')) {
      if (!is_set) throw BadInstruction(shown_name(name) + " must be set: give its ARG a default");
      return value;
    }
    if (has_variables(value))
      throw BadInstruction(shown_name(name) + " is not known until the image runs: trim it in a RUN");
    return literal_value(without_affix(text_of_value(value), operation, text_of_value(word)));
  }
};

}  // namespace

std::string DockerfileScope::expand(std::string_view word) const {
  return WordExpansion{*this, word}.read(0);
}

std::string DockerfileScope::expand_heredoc(std::string_view text) const {
  return WordExpansion{*this, text, true}.read(0);
}

}  // namespace sandbox::environment

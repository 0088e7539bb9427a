#include "project/environment/sources/dockerfile/syntax.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

using DockerfileLines = std::vector<std::string_view>;

char escape_directive(const std::string& path, const DockerfileLines& lines) {
  static const RE2 directive(R"((?i)\s*#\s*(syntax|escape|check)\s*=\s*(.*?)\s*)", RE2::Latin1);
  std::string name;
  std::string value;
  for (std::size_t at = 0; at < lines.size() && RE2::FullMatch(lines[at], directive, &name, &value); ++at) {
    if (to_lower(name) != "escape") continue;
    if (value != "`" && value != "\\") throw BadDocument(path, at + 1, "the escape must be ` or \\");
    return value[0];
  }
  return '\\';
}

bool is_blank_or_comment(std::string_view line) { return trim(line).empty() || trim(line).starts_with('#'); }

/// Leaves `at` after the last line that it took.
std::string joined_lines(const DockerfileLines& lines, std::size_t& at, char escape) {
  std::string whole;
  while (at < lines.size()) {
    const auto line = lines[at++];
    if (is_blank_or_comment(line)) continue;
    const auto last = line.find_last_not_of(" \t");
    if (line[last] != escape) return whole.append(line);
    whole += line.substr(0, last);
  }
  return whole;
}

Instruction split_instruction(std::string_view text, std::size_t line) {
  static const RE2 name(R"(\s*(\S*)\s*)", RE2::Latin1);
  static const RE2 flag(R"re(--([\w-]+)=?((?:"[^"]*"|'[^']*'|\S)*)\s*)re", RE2::Latin1);
  Instruction instruction{.line = line};
  re2::StringPiece rest(text);
  RE2::Consume(&rest, name, &instruction.name);
  instruction.name = to_upper(instruction.name);
  for (std::string key, word; RE2::Consume(&rest, flag, &key, &word);)
    instruction.flags.emplace_back(key, word);
  instruction.arguments = trim(std::string(rest));
  return instruction;
}

void read_heredocs(const std::string& path, const DockerfileLines& lines, std::size_t& at,
                   Instruction& instruction) {
  static const RE2 opening(R"re(\d*<<(-?)(["']?)([^<"']+)["']?)re", RE2::Latin1);
  for (const auto& word : dockerfile_words(instruction.arguments, '\\')) {
    std::string dash;
    std::string quote;
    Heredoc heredoc;
    if (!RE2::FullMatch(word, opening, &dash, &quote, &heredoc.name) || heredoc.name == "-") continue;
    heredoc.expands = quote.empty();
    for (;;) {
      if (at == lines.size())
        throw BadDocument(path, instruction.line,
                          "its here-document never ends: add a line with the name alone");
      auto line = lines[at++];
      while (!dash.empty() && line.starts_with('\t')) line.remove_prefix(1);
      if (line == heredoc.name) break;
      heredoc.text.append(line) += '\n';
    }
    instruction.heredocs.push_back(std::move(heredoc));
  }
}

}  // namespace

std::optional<Strings> Instruction::list() const {
  static const RE2 strings(R"re(\[(\s*"(?:[^"\\]|\\.)*"\s*,?)*\s*\])re", RE2::Latin1);
  if (!RE2::FullMatch(arguments, strings) || !Json::accept(arguments)) return std::nullopt;
  return Json::parse(arguments).get<Strings>();
}

DockerfileText parse_dockerfile(const std::string& path, const std::string& text) {
  if (text.find('\0') != std::string::npos)
    throw BadDocument(path, 0, "it is not plain text: save it as UTF-8");
  const auto lines = split(text, '\n');
  DockerfileText parsed{.escape = escape_directive(path, lines)};
  for (std::size_t at = 0; at < lines.size();) {
    if (is_blank_or_comment(lines[at])) {
      ++at;
      continue;
    }
    const auto line = at + 1;
    auto instruction = split_instruction(joined_lines(lines, at, parsed.escape), line);
    const auto& name = instruction.name;
    if ((name == "RUN" || name == "COPY" || name == "ADD" || name == "ONBUILD") && !instruction.list())
      read_heredocs(path, lines, at, instruction);
    parsed.instructions.push_back(std::move(instruction));
  }
  return parsed;
}

Strings dockerfile_words(std::string_view text, char escape) {
  Strings words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char sign = text[at];
    if (quote == 0 && (sign == ' ' || sign == '\t')) {
      words.emplace_back();
      continue;
    }
    words.back() += sign;
    if (sign == escape && quote != '\'' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (sign == quote) {
      quote = 0;
    } else if (quote == 0 && (sign == '"' || sign == '\'')) {
      quote = sign;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace sandbox::environment

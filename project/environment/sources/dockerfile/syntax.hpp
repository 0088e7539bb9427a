#pragma once

#include <optional>

#include "project/environment/documents.hpp"

namespace sandbox::environment {

/// Holds a clause. Whoever knows the file and the line makes a `BadDocument` of it.
struct BadInstruction : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Heredoc {
  std::string name;
  /// With its last line break, and without the tabs that `<<-` drops.
  std::string text;
  bool expands = true;
};

struct Instruction {
  std::size_t line = 0;
  /// In upper case.
  std::string name;
  /// Such as `--chown=node`, as a name without its dashes and a word.
  std::vector<std::pair<std::string, std::string>> flags;
  /// The rest, on one line.
  std::string arguments;
  std::vector<Heredoc> heredocs;

  /// The arguments, if they are a JSON list of strings.
  std::optional<Strings> list() const;
};

struct DockerfileText {
  char escape = '\\';
  std::vector<Instruction> instructions;
};

DockerfileText parse_dockerfile(const std::string& path, const std::string& text);

/// At white space outside quotes. The words keep their quotes and escapes.
Strings dockerfile_words(std::string_view text, char escape);

}  // namespace sandbox::environment

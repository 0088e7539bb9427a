#pragma once

#include <array>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

// The command line as plain values, from which the man page and the completions are written.
namespace sandbox::app {

struct ArgumentUsage {
  /// Such as `-a` and `--all`. None for a positional argument.
  std::vector<std::string> flags;
  /// Such as `FILE`. Empty for a flag that takes no value.
  std::string value;
  std::vector<std::string> choices;
  std::string help;
  std::string group;
  bool is_required = false;
  bool repeats = false;
};

struct Usage {
  std::string name;
  std::string summary;
  /// Paragraphs, in which an indented line is an example.
  std::string notes;
  std::vector<ArgumentUsage> options;
  std::vector<ArgumentUsage> positionals;
  std::vector<Usage> commands;
};

Usage usage_of(const CLI::App& command);

enum class Generated { man, bash, zsh };
constexpr auto names_of(Generated /*tag*/) { return std::array{"man", "bash", "zsh"}; }

std::string man_page(const Usage& program);
std::string bash_completion(const Usage& program);
std::string zsh_completion(const Usage& program);

}  // namespace sandbox::app

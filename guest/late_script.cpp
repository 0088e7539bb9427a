#include "guest/late_script.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <vector>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {
namespace {

bool is_one_of(std::string_view word, std::string_view spaced_words) {
  return spaced_words.find(" " + std::string(word) + " ") != std::string_view::npos;
}

constexpr std::string_view kPlainBuiltins =
    " : [ cd echo exit export false printf pwd read test true type ulimit umask ";
/// Bash's other words, which may act on the `eval` too, and programs that show the shell's command line.
constexpr std::string_view kNeedingNewShell =
    " ! . [[ ]] alias bg bind break builtin caller case command compgen complete compopt continue coproc "
    "declare"
    " dirs disown do done elif else enable esac eval exec fc fg fi for function getopts hash help history if "
    "in"
    " jobs kill let local logout mapfile popd pushd readarray readonly return select set shift shopt source"
    " suspend then time times trap typeset unalias unset until wait while pgrep pkill ps ";

struct SimpleCommand {
  std::string_view program;
  bool is_piped_or_redirected = false;
};

/// Nothing unless it is only simple commands, joined by `;`, `&&`, `||` and `|`.
std::optional<std::vector<SimpleCommand>> simple_commands_in(std::string_view line) {
  if (line.find_first_of("\\`") != std::string_view::npos || line.find("$(") != std::string_view::npos ||
      line.find("<<") != std::string_view::npos)
    return std::nullopt;
  std::vector<SimpleCommand> commands(1);
  for (std::size_t at = 0; at < line.size(); ++at) {
    const auto rest = line.substr(at);
    auto& command = commands.back();
    if (command.program.empty() && rest.front() != ' ')
      command.program = rest.substr(0, rest.find_first_of(" ;&|<>"));
    if (rest.starts_with("&&") || rest.starts_with("||") || rest.front() == ';' || rest.front() == '|') {
      const bool is_pair = rest.starts_with("&&") || rest.starts_with("||");
      commands.push_back({.is_piped_or_redirected = !is_pair && rest.front() == '|'});
      at += is_pair ? 1 : 0;
    } else if (rest.front() == '<' || rest.front() == '>') {
      if (command.program.empty() || rest.starts_with(">|")) return std::nullopt;
      command.is_piped_or_redirected = true;
      at += rest.starts_with(">&") ? 1U : 0U;
    } else if (rest.front() == '"' || rest.front() == '\'') {
      at = line.find(rest.front(), at + 1);
      if (at == std::string_view::npos) return std::nullopt;
    } else if (std::string_view("&(){}#").find(rest.front()) != std::string_view::npos) {
      return std::nullopt;
    }
  }
  return commands;
}

bool is_plain_name(std::string_view word) {
  const auto is_plain = [](unsigned char it) {
    return std::isalnum(it) != 0 || it == '_' || it == '-' || it == '.' || it == '+';
  };
  return !word.empty() && word.front() != '-' && std::ranges::all_of(word, is_plain);
}

}  // namespace

std::optional<std::string> as_late_script(const std::string& script) {
  // Bash reads a pipe byte by byte, and by the locale's rules.
  constexpr std::size_t kMostBytes = 256;
  const auto is_printable = [](char character) { return character >= ' ' && character <= '~'; };
  if (script.size() > kMostBytes || !std::ranges::all_of(script, is_printable)) return std::nullopt;
  const auto commands = simple_commands_in(script);
  const auto is_foreseeable = [](const SimpleCommand& it) {
    return is_one_of(it.program, kPlainBuiltins) ||
           (is_plain_name(it.program) && !is_one_of(it.program, kNeedingNewShell));
  };
  if (!commands || !std::ranges::all_of(*commands, is_foreseeable)) return std::nullopt;

  // `bash -c` becomes its last program, and `eval` does not. That decides who leads the process group, and so
  // what `setsid` and `kill 0` do.
  const auto& last = commands->back();
  if (last.is_piped_or_redirected || is_one_of(last.program, kPlainBuiltins))
    return script + "\n" + script + "\n";
  // After other commands, that depends on bash's version. A variable might be one that `hash` sets.
  if (commands->size() > 1 || script.find('$') != std::string::npos) return std::nullopt;
  const std::string name(last.program);
  return "[ \"$BASH\" ] && hash " + name + " 2>/dev/null && _=${BASH_CMDS[" + name + "]} exec " + script +
         "; " + script + "\n" + script + "\n";
}

std::optional<std::string> script_that_waits() {
  constexpr std::array kObeyedAtStart{"BASH",     "SHELLOPTS=",  "POSIXLY_CORRECT=", "TMOUT=",
                                      "SECONDS=", "SSH_CLIENT=", "SSH2_CLIENT=",     "LD_PRELOAD="};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto is_it = [&](const char* start) { return std::string_view(*variable).starts_with(start); };
    if (std::ranges::any_of(kObeyedAtStart, is_it)) return std::nullopt;
  }
  return R"sh(IFS= read -r BASH_EXECUTION_STRING <&3 || exit; exec 3<&-; SECONDS=0; )sh"
         R"sh(eval "$BASH_EXECUTION_STRING")sh";
}

std::string await_late_script() {
  const Descriptor pipe(kLateScriptDescriptor);
  std::string line;
  read_all(pipe.get(), [&](std::string_view bytes) { line += bytes; });
  if (!line.ends_with('\n')) ::_exit(0);
  line.pop_back();
  return line.substr(line.find('\n') + 1);
}

}  // namespace sandbox::guest

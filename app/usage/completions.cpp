// What a value is completed with follows from its name: ID, FILE, DIR, or a list of choices.
#include <fmt/format.h>
#include <re2/re2.h>

#include "app/usage/usage.hpp"
#include "core/base/text.hpp"

namespace sandbox::app {
namespace {

/// Both shells have this function. Only `rm` takes snapshots, and some commands need a sandbox.
constexpr const char* kListIds = R"sh(_sandbox_mcp_ids() {
  case $1 in
    rm) sandbox-mcp ls --quiet && sandbox-mcp ls --quiet --snapshots ;;
    shell | forward) sandbox-mcp ls --quiet ;;
    *) sandbox-mcp ls --quiet --all ;;
  esac 2>/dev/null
}
)sh";

constexpr const char* kBashScript = R"sh(# shellcheck shell=bash
{list_ids}
# Prints what follows a flag, and fails for one that takes no value.
_sandbox_mcp_value() {{
  case $1 in
{values}    *) return 1 ;;
  esac
}}

_sandbox_mcp() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} command='' wanted='' is_value='' given=0 flags next word
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    if [[ $word == -- ]]; then
      compopt -o default
      return
    elif [[ $is_value ]]; then
      [[ $word == [:=] ]] || is_value=''
    elif [[ $word == [:=] ]]; then
      # Bash makes three words of node:22, as it does of --flag=value.
      is_value=yes wanted=''
    elif [[ $word == -* ]]; then
      wanted=$(_sandbox_mcp_value "$command:$word") && is_value=yes
    elif [[ $command ]]; then
      given=$((given + 1))
    else
      command=$word
    fi
  done

  case $command in
{commands}  esac
  [[ $is_value ]] || wanted=$next
  [[ $is_value || $current != -* ]] || wanted=$flags
  [[ $current != = ]] || current=''
  case $wanted in
    FILE) compopt -o default && return ;;
    DIR) compopt -o dirnames && return ;;
    ID)
      wanted=$(_sandbox_mcp_ids "$command")
      [[ $current == e || $current == *[!0-9a-f]* ]] || current=${{current:+exp_$current}}
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$wanted" -- "$current")
}}

complete -F _sandbox_mcp sandbox-mcp
)sh";

constexpr const char* kZshScript = R"sh(#compdef sandbox-mcp

{list_ids}
_sandbox_mcp_id() {{
  local expl
  _wanted ids expl id compadd -M 'l:|=exp_' -- ${{(f)"$(_sandbox_mcp_ids $words[1])"}}
}}

_sandbox_mcp() {{
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a commands=({summaries})
  _arguments -C{options} \
    '1: :{{_describe command commands}}' '*:: :->arguments' && return
  [[ $state == arguments ]] || return
  case $words[1] in
{commands}  esac
}}

if [[ $funcstack[1] == _sandbox-mcp ]]; then _sandbox_mcp "$@"; else compdef _sandbox_mcp sandbox-mcp; fi
)sh";

std::string replaced(std::string text, const char* pattern, const char* by) {
  RE2::GlobalReplace(&text, pattern, by);
  return text;
}

std::string shell_word(const std::string& text) { return "'" + replaced(text, "'", R"('\\'')") + "'"; }

/// The command's own, and those of the program that are not for the server.
std::vector<ArgumentUsage> options_after(const Usage& command, const Usage& program) {
  auto options = command.options;
  for (const auto& option : program.options) {
    if (option.group == program.options.front().group && !option.value.empty()) options.push_back(option);
  }
  return options;
}

std::string bash_words(const ArgumentUsage& argument) {
  const bool is_known = argument.value == "ID" || argument.value == "FILE" || argument.value == "DIR";
  return shell_word(is_known ? argument.value : join(argument.choices, " "));
}

std::string bash_values(const std::string& command_pattern, const Usage& command) {
  std::string cases;
  for (const auto& option : command.options) {
    if (option.value.empty()) continue;
    cases += fmt::format("    {0}:{1}) echo {2} ;;\n", command_pattern,
                         join(option.flags, " | " + command_pattern + ":"), bash_words(option));
  }
  return cases;
}

std::string bash_flags(const std::vector<ArgumentUsage>& options) {
  std::vector<std::string> flags;
  flags.reserve(options.size());
  for (const auto& option : options) flags.push_back(option.flags.back());
  return shell_word(join(flags, " "));
}

std::string bash_case(const Usage& command, const Usage& program) {
  auto text =
      fmt::format("    {})\n      flags={}\n", command.name, bash_flags(options_after(command, program)));
  for (std::size_t at = 0; at < command.positionals.size(); ++at) {
    const auto& argument = command.positionals[at];
    text += fmt::format("      ((given {} {})) && next={}\n", argument.repeats ? ">=" : "==", at,
                        bash_words(argument));
  }
  return text + "      ;;\n";
}

std::string zsh_value(const ArgumentUsage& argument) {
  if (!argument.choices.empty()) return ":value:(" + join(argument.choices, " ") + ")";
  if (argument.value == "ID") return ":id:_sandbox_mcp_id";
  if (argument.value == "FILE") return ":file:_files";
  if (argument.value == "DIR") return ":folder:_files -/";
  return ":" + argument.value + ": ";
}

std::string zsh_options(const std::vector<ArgumentUsage>& options) {
  std::string text;
  for (const auto& option : options) {
    const bool has_value = !option.value.empty();
    const auto help = replaced(option.help, R"([\[\]:])", R"(\\\0)");
    for (const auto& flag : option.flags) {
      const auto* joint = flag.starts_with("--") ? "=" : "+";
      text += " \\\n      " +
              shell_word(fmt::format("{}{}{}[{}]{}", option.repeats ? "*" : "", flag, has_value ? joint : "",
                                     help, has_value ? zsh_value(option) : ""));
    }
  }
  return text;
}

std::string zsh_case(const Usage& command, const Usage& program) {
  auto text =
      fmt::format("    {}) _arguments -S{}", command.name, zsh_options(options_after(command, program)));
  for (const auto& argument : command.positionals) {
    text += " " + shell_word((argument.repeats ? "*" : "") + zsh_value(argument));
  }
  return text + " ;;\n";
}

}  // namespace

std::string bash_completion(const Usage& program) {
  auto values = bash_values("*", program);
  std::string commands;
  std::vector<std::string> names;
  for (const auto& command : program.commands) {
    values += bash_values(command.name, command);
    commands += bash_case(command, program);
    names.push_back(command.name);
  }
  commands += fmt::format("    '')\n      flags={}\n      next={}\n      ;;\n", bash_flags(program.options),
                          shell_word(join(names, " ")));
  return fmt::format(fmt::runtime(kBashScript), fmt::arg("list_ids", kListIds), fmt::arg("values", values),
                     fmt::arg("commands", commands));
}

std::string zsh_completion(const Usage& program) {
  std::string summaries;
  std::string commands;
  for (const auto& command : program.commands) {
    summaries += "\n    " + shell_word(command.name + ":" + command.summary);
    commands += zsh_case(command, program);
  }
  return fmt::format(fmt::runtime(kZshScript), fmt::arg("list_ids", kListIds),
                     fmt::arg("summaries", summaries), fmt::arg("options", zsh_options(program.options)),
                     fmt::arg("commands", commands));
}

}  // namespace sandbox::app

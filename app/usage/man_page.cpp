#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "app/usage/usage.hpp"
#include "core/base/text.hpp"

namespace sandbox::app {
namespace {

constexpr const char* kPage = R"roff(.TH SANDBOX\-MCP 1 "" "sandbox\-mcp {version}" "User Commands"
.nh
.ad l
.SH NAME
sandbox\-mcp, mcp\-sandboxd \- disposable workplaces for coding agents
.SH SYNOPSIS
\fBsandbox\-mcp\fR [\fIOPTIONS\fR] [\fICOMMAND\fR]
.SH DESCRIPTION
{summary}
.PP
An agent gets a copy of a project in a container, and your own files change only if you approve.
The server needs Docker, Podman or Kubernetes.
Started as \fBmcp\-sandboxd\fR, it is as with \fB\-\-profile sandboxd\fR.
{options}.SH COMMANDS
{commands}.SH ENVIRONMENT
Settings are variables that start with \fBSANDBOX_MCP_\fR, and \fIdocs/settings.md\fR lists them.
\fB\-\-check\fR prints what they come to.
.TP
.B SANDBOX_MCP_DOCKER_HOST
The engine. By default it is found as the \fBdocker\fR command finds it.
.TP
.B SANDBOX_MCP_STATE_DIR
Where experiments, their output and their patches are kept (\fI\(ti/.sandbox\-mcp\fR).
.TP
.B SANDBOX_MCP_AUTH_TOKEN
The bearer token for HTTP.
.SH EXIT STATUS
0 for success; 1 for a failure, a conflict or a no; 2 for wrong usage.
\fBrun\fR and \fBshell\fR pass on their command's.
.SH EXAMPLES
Check the engine, and connect Claude Code:
.IP
.nf
sandbox\-mcp doctor
sandbox\-mcp setup claude\-code
.fi
.SH SEE ALSO
The manual is in \fIshare/doc/sandbox\-mcp\fR, beside the program's \fIbin\fR.
Start at \fIREADME.md\fR, and read \fIdocs/security.md\fR before you run hostile code.
)roff";

/// Left alone, roff would turn these into characters that no shell takes.
std::string roff(std::string_view plain) {
  std::string text(plain);
  for (const auto& [from, to] : {std::pair{R"(\\)", R"(\\e)"},
                                 {"-", R"(\\-)"},
                                 {"'", R"(\\(aq)"},
                                 {"~", R"(\\(ti)"},
                                 {R"((?m)^\.)", R"(\\&.)"}}) {
    RE2::GlobalReplace(&text, from, to);
  }
  return text;
}

std::string roff_entry(const ArgumentUsage& argument) {
  std::vector<std::string> flags;
  flags.reserve(argument.flags.size());
  for (const auto& flag : argument.flags) flags.push_back(fmt::format(R"(\fB{}\fR)", roff(flag)));
  const auto value = argument.value.empty() ? "" : fmt::format(R"( \fI{}\fR)", roff(argument.value));
  return fmt::format(".TP\n{}\n{}\n", trim(join(flags, ", ") + value), roff(argument.help));
}

std::string roff_notes(const std::string& notes) {
  std::string text = ".PP\n";
  for (const auto line : split(notes, '\n')) {
    if (line.empty()) {
      text += ".PP\n";
    } else {
      text += line.starts_with(' ') ? ".nf\n" + roff(line) + "\n.fi\n" : roff(line) + "\n";
    }
  }
  return text;
}

std::string roff_command(const Usage& command) {
  auto synopsis = command.name + " [OPTIONS]";
  std::string entries;
  for (const auto& argument : command.positionals) {
    const auto name = argument.value + (argument.repeats ? "..." : "");
    synopsis += argument.is_required ? " " + name : " [" + name + "]";
    entries += roff_entry(argument);
  }
  for (const auto& option : command.options) {
    if (option.flags.back() != "--help") entries += roff_entry(option);
  }
  return fmt::format(".SS {}\n{}.\n{}{}", roff(synopsis), roff(command.summary), entries,
                     roff_notes(command.notes));
}

}  // namespace

std::string man_page(const Usage& program) {
  std::string options;
  std::string group;
  for (const auto& option : program.options) {
    const auto heading = to_upper(option.group);
    if (std::exchange(group, heading) != heading) options += ".SH " + heading + "\n";
    options += roff_entry(option);
  }
  std::string commands;
  for (const auto& command : program.commands) commands += roff_command(command);
  return fmt::format(fmt::runtime(kPage), fmt::arg("version", SANDBOX_MCP_VERSION),
                     fmt::arg("summary", roff(program.summary)), fmt::arg("options", options),
                     fmt::arg("commands", commands));
}

}  // namespace sandbox::app

#include "core/model/shell_script.hpp"

#include <re2/re2.h>

namespace sandbox {
namespace {

bool has_pipe(std::string command) {
  static const RE2 no_pipe(R"re((?s)\\.|'[^']*'|"(?:\\.|[^"\\])*"|\|\|)re", RE2::Latin1);
  RE2::GlobalReplace(&command, no_pipe, "");
  return command.find('|') != std::string::npos;
}

}  // namespace

std::string script_for(const Job& job) {
  const bool is_judged =
      job.kind == JobKind::setup || job.kind == JobKind::test || job.kind == JobKind::environment;
  if (!is_judged || job.command.find('|') == std::string::npos) return job.command;
  // All on the command's first line, so that errors name the right ones. Through `command`, a shell that
  // lacks the option goes on.
  std::string script = "command set -o pipefail 2>/dev/null";
  if (has_pipe(job.command)) {
    script +=
        " || { echo 'sandbox-mcp: the shell of this image has no pipefail, so a failure before a pipe would "
        "go "
        "unseen. Write to a file instead of a pipe, or use an image with bash.' >&2; exit 125; }";
  }
  // `yes` only ever ends by losing its reader.
  return script + R"(; yes() { command yes "$@" || :; }; )" + job.command;
}

}  // namespace sandbox

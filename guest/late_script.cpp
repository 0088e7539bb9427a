#include "guest/late_script.hpp"

#include <algorithm>
#include <array>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {
namespace {

/// A process that stays behind would show the waiting script as its command line.
bool starts_in_background(std::string_view script) {
  for (auto at = script.find('&'); at != std::string_view::npos; at = script.find('&', at + 2)) {
    const bool is_redirection = at > 0 && script[at - 1] == '>';
    if (!is_redirection && !script.substr(at).starts_with("&&")) return true;
  }
  return false;
}

}  // namespace

bool can_come_late(std::string_view script) {
  // Bash reads a pipe byte by byte, and by the locale's rules.
  constexpr std::size_t kMostBytes = 512;
  const auto is_printable = [](char character) { return character >= ' ' && character <= '~'; };
  // Traces, traps and options would apply to the `eval` too.
  constexpr std::array kAboutTheShell{"set ", "trap ", "shopt "};
  const auto is_mentioned = [&](const char* word) { return script.find(word) != std::string_view::npos; };
  return !script.empty() && script.size() <= kMostBytes && std::ranges::all_of(script, is_printable) &&
         std::ranges::none_of(kAboutTheShell, is_mentioned) && !starts_in_background(script);
}

std::optional<std::string> script_that_waits() {
  constexpr std::array kObeyedAtStart{"BASH",     "SHELLOPTS=",  "POSIXLY_CORRECT=", "TMOUT=",
                                      "SECONDS=", "SSH_CLIENT=", "SSH2_CLIENT=",     "LD_PRELOAD="};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto is_it = [&](const char* start) { return std::string_view(*variable).starts_with(start); };
    if (std::ranges::any_of(kObeyedAtStart, is_it)) return std::nullopt;
  }
  return R"sh(IFS= read -ru 3 BASH_EXECUTION_STRING || exit; exec 3<&-; SECONDS=0; )sh"
         R"sh(eval -- "$BASH_EXECUTION_STRING")sh";
}

std::string await_late_script() {
  const Descriptor pipe(kLateScriptDescriptor);
  std::string line;
  read_all(pipe.get(), [&](std::string_view bytes) { line += bytes; });
  if (!line.ends_with('\n')) ::_exit(0);
  line.pop_back();
  return line;
}

}  // namespace sandbox::guest

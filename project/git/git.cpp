#include "project/git/git.hpp"

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"

namespace sandbox::project {
namespace {

std::string without_last_newline(std::string text) {
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

}  // namespace

// The check of the owner guards against configured programs, which are off.
Git::Git(const std::string& folder, const Environment& inherited)
    : program_{.argv = {"git", "--no-pager", "-C", folder, "-c", "core.fsmonitor=", "-c",
                        "core.hooksPath=/dev/null", "-c", "safe.directory=*"},
               .environment = {{"PATH", inherited.contains("PATH") ? inherited.at("PATH")
                                                                   : "/usr/local/bin:/usr/bin:/bin"},
                               {"GIT_OPTIONAL_LOCKS", "0"},
                               {"GIT_NO_LAZY_FETCH", "1"},
                               {"GIT_ALLOW_PROTOCOL", "none"}}} {}

Git Git::in_project(const std::string& folder, const Environment& inherited) {
  Git git(folder, inherited);
  // A server that a hook started has a GIT_DIR and a GIT_INDEX_FILE of some other repository.
  for (const char* name : {"HOME", "XDG_CONFIG_HOME"}) {
    if (inherited.contains(name)) git.program_.environment[name] = inherited.at(name);
  }
  return git;
}

Git Git::in_own(const std::string& git_folder, const std::string& work_tree, const Environment& inherited) {
  Git git(work_tree, inherited);
  git.program_.environment.insert({{"GIT_DIR", git_folder},
                                   {"GIT_WORK_TREE", work_tree},
                                   {"GIT_CONFIG_NOSYSTEM", "1"},
                                   {"GIT_ATTR_NOSYSTEM", "1"},
                                   {"GIT_FLUSH", "0"},
                                   // An object from a sandbox can claim any size.
                                   {"GIT_ALLOC_LIMIT", "1g"}});
  return git;
}

Git Git::with(const std::string& variable, const std::string& value) const {
  auto git = *this;
  git.program_.environment[variable] = value;
  return git;
}

os::HelperResult Git::start(const Strings& arguments, std::string input) const {
  auto program = program_;
  append(program.argv, arguments);
  return os::run_helper({.program = std::move(program),
                         .input = std::move(input),
                         .timeout = std::chrono::minutes(5),
                         .max_output_bytes = 512 * kMiB,
                         .keeps_errors = true});
}

std::string Git::run(const Strings& arguments, std::string input) const {
  auto result = start(arguments, std::move(input));
  if (result.exit_code == 0) return std::move(result.output);
  // The reason comes last.
  const auto errors = join(pieces_of(result.errors, '\n'), " | ");
  throw os::HelperError(fmt::format("{} exited with {}: {}", arguments.front(), result.exit_code,
                                    printable(utf8_tail(errors, 300))));
}

std::string Git::line(const Strings& arguments, std::string input) const {
  return without_last_newline(run(arguments, std::move(input)));
}

Strings Git::lines(const Strings& arguments, std::string input) const {
  return pieces_of(run(arguments, std::move(input)), '\n');
}

std::optional<std::string> Git::ask(const Strings& arguments, std::string input) const {
  auto result = start(arguments, std::move(input));
  return result.exit_code == 0 ? std::optional(without_last_newline(std::move(result.output))) : std::nullopt;
}

std::string quote_for_git(std::string_view path) {
  std::string quoted = "\"";
  for (const char byte : path) {
    const bool is_special = byte == '"' || byte == '\\' || byte == '\n' || byte == '\r' || byte == '\t';
    quoted += is_special ? fmt::format("\\{:03o}", static_cast<int>(byte)) : std::string(1, byte);
  }
  return quoted + '"';
}

}  // namespace sandbox::project

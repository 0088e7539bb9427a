#include "guest/command_setting.hpp"

#include <algorithm>
#include <utility>

#include <sched.h>
#include <sys/stat.h>

#include "guest/capabilities.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Toolchains keep large caches there, and users such as nobody have none.
std::string find_or_make_home(const Account& account) {
  const bool has_one = account.home != "/" && ::access(account.home.c_str(), F_OK) == 0;
  if (account.uid == 0 || has_one) return account.home;
  // Some programs ask /etc/passwd and not `HOME`.
  const bool is_usual = account.home.starts_with("/home/");
  auto home = is_usual ? account.home : "/home/sandbox-" + std::to_string(account.uid);
  ::mkdir("/home", 0755);
  if (::mkdir(home.c_str(), 0700) == 0 && ::lchown(home.c_str(), account.uid, account.gid) == 0) return home;
  // A guest that is not root may be unable to make it.
  return errno == EEXIST ? home : "/tmp";
}

/// Programs start a worker for each core that they may run on, whatever share of those they are given.
void show_only(std::uint32_t cores, Variables& variables) {
  cpu_set_t allowed;
  if (cores == 0 || ::sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
      std::cmp_less_equal(CPU_COUNT(&allowed), cores)) {
    return;
  }
  cpu_set_t chosen;
  CPU_ZERO(&chosen);
  // The kernel has put this new process on the idlest core, so starting there spreads the commands out.
  auto core = static_cast<std::size_t>(std::max(::sched_getcpu(), 0));
  for (auto left = cores; left > 0; core = (core + 1) % CPU_SETSIZE) {
    if (!CPU_ISSET(core, &allowed)) continue;
    CPU_SET(core, &chosen);
    --left;
  }
  ::sched_setaffinity(0, sizeof chosen, &chosen);
  // These two count the machine's cores regardless.
  for (const char* name : {"PYTEST_XDIST_AUTO_NUM_WORKERS", "PYTHON_CPU_COUNT"}) {
    variables.try_emplace(name, std::to_string(cores));
  }
}

/// Adds the folders of `more` that `path` lacks.
void extend_path(std::string& path, std::string more) {
  while (!more.empty()) {
    const auto folder = take_until(':', more);
    if (folder.empty() || (":" + path + ":").find(":" + folder + ":") != std::string::npos) continue;
    path += (path.empty() ? "" : ":") + folder;
  }
}

void export_only(const Variables& variables) {
  ::clearenv();
  for (const auto& [name, value] : variables) ::setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

CommandSetting::CommandSetting(const wire::Run& request, const Setup& setup, const Account& account)
    : request_(request), setup_(setup), variables_(setup.image_variables) {
  Variables asked;
  for (const auto& variable : setup.passed_variables) set_variable(asked, variable);
  const auto passed_path = value_of(asked, "PATH");
  asked.erase("PATH");
  for (const auto& variable : request.environment) set_variable(asked, variable);
  // First, since the project's variables may refer to it.
  if (asked.contains("HOME")) variables_["HOME"] = asked["HOME"];
  if (!variables_.contains("HOME")) variables_["HOME"] = find_or_make_home(account);

  setup.network.suggest(variables_);
  set_expanded(variables_, request.project_variables);
  const auto image_path = value_of(setup.image_variables, "PATH");
  const auto project_path = value_of(variables_, "PATH");
  for (const auto& variable : setup.passed_variables) set_variable(variables_, variable);
  setup.network.impose(variables_);
  if (asked.contains("HOME")) variables_["HOME"] = asked["HOME"];

  // The job's own comes first, then the project's, the one that was passed, and the image's.
  const auto& first_of_sandbox =
      project_path == image_path && !passed_path.empty() ? passed_path : project_path;
  path_ = asked.contains("PATH") ? asked["PATH"] : first_of_sandbox;
  for (const auto& more : {first_of_sandbox, passed_path, image_path}) extend_path(path_, more);
  // An entrypoint starts as it would under the engine alone.
  if (!request.is_entrypoint())
    login_ = LoginVariables::of(account.uid, variables_, asked.contains(wire::kHelperVariable));
}

void CommandSetting::apply() const {
  auto variables = variables_;
  Variables from_login;
  if (login_) {
    export_only(variables);
    from_login = login_->get();
  }
  for (const auto& variable : request_.environment) set_variable(variables, variable);
  auto path = path_;
  extend_path(path, from_login["PATH"]);
  // A login shell sets the others itself.
  if (!request_.is_login_shell) variables.merge(from_login);
  variables["PATH"] = path;
  if (path.empty()) variables.erase("PATH");
  if (request_.is_test_run) variables.try_emplace("CI", "true");
  // Root needs that right in a workspace that is another user's.
  if (variables.erase("SANDBOX_TESTS_OBEY_MODES") > 0 && setup_.workspace.owner().uid == 0) {
    obey_file_modes();
    // As root, tar would give files to the archive's owners, whose modes would then shut the test out.
    variables.try_emplace("TAR_OPTIONS", "--no-same-owner");
  }
  if (request_.is_login_shell) variables["SANDBOX_MCP_PATH"] = path;
  show_only(setup_.cores, variables);
  export_only(variables);
}

std::optional<std::string> CommandSetting::describe() const {
  const auto from_login = login_ ? login_->known_answer() : "";
  if (!from_login) return std::nullopt;
  auto text = wire::encode(std::string(*from_login), path_, request_.environment);
  for (const auto& [name, value] : variables_) text += wire::encode(name, value);
  return text;
}

std::string keeping_path(const std::string& script) {
  // On the script's own first line, so that errors name the right ones.
  return "PATH=${SANDBOX_MCP_PATH:-$PATH}; unset SANDBOX_MCP_PATH; " + script;
}

}  // namespace sandbox::guest

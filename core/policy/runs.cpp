#include "core/policy/runs.hpp"

#include <algorithm>
#include <list>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/bad_argument.hpp"
#include "core/base/digest.hpp"
#include "core/base/ids.hpp"
#include "core/policy/environment.hpp"

namespace sandbox {
namespace {

using namespace std::chrono_literals;

/// Together with the command's text, they travel in one request to the guest.
constexpr std::size_t kMaxVariableBytes = 120 * kKiB;
constexpr std::size_t kMaxEnvironmentBytes = 512 * kKiB;
/// Each command holds its own copy of the defaults.
constexpr std::size_t kMaxRunEnvironmentBytes = 4 * kMiB;

std::string sorted_list(std::vector<std::string> names) {
  std::ranges::sort(names);
  return join(names, ",");
}

class Planner {
 public:
  Planner(const RunWish& wish, const Settings& settings) : wish_(wish), settings_(settings) {
    for (const auto& pattern : settings.runs.denylist) denylist_.emplace_back(pattern);
  }

  RunPlan plan() && {
    const auto& options = wish_.options;
    plan_.run = {.id = new_uuid(), .identifier = wish_.identifier, .created_at = current_time()};
    plan_.ttl = choose_ttl(options.ttl_seconds, settings_);
    plan_.continue_on_error = options.continue_on_error;
    plan_.takes_lock = options.lock_sandbox;
    if (options.await_completion.value_or(settings_.runs.awaits_completion)) {
      const std::chrono::milliseconds wanted(options.await_timeout_ms.value_or(0));
      plan_.await = std::min<std::chrono::milliseconds>(wanted > 0ms ? wanted : settings_.runs.await_timeout,
                                                        24h * 365);
    }
    defaults_ = admitted(options.default_environment, "options.default_env");
    for (const auto& command : wish_.commands) add(command);
    return std::move(plan_);
  }

 private:
  void add(const CommandWish& wish) {
    RunCommand command{.index = std::ssize(plan_.steps)};
    const auto name = fmt::format("commands[{}]", command.index);
    const bool has_shell = !trim(wish.shell).empty();
    if (!has_shell && wish.argv.empty()) {
      throw bad_argument(name, "needs 'shell' (shell text) or 'argv' (a program and its arguments)");
    }
    // Models that fill in both tend to put a word such as "bash" in `shell`.
    if (has_shell) command.shell = wish.argv.empty() ? wish.shell : join(wish.argv, " ");
    if (!has_shell) command.argv = wish.argv;
    command.cwd = choose_cwd(wish, name);

    Job job{.id = new_id(kJobPrefix),
            .command = has_shell ? command.shell : quote_command(command.argv),
            .argv = command.argv,
            .workdir = command.cwd == settings_.workspace_path ? "" : command.cwd,
            .user = choose_user(),
            .timeout_seconds = choose_timeout(wish.timeout_ms, name + ".timeout_ms"),
            .launch = {.is_login_shell = true}};
    if (job.command.size() > kMaxCommandBytes) {
      throw bad_argument(name, "is longer than 120 KB. Write it to a file in parts, and run that file");
    }
    add_variables(wish, name + ".env", command, job.launch);
    plan_.steps.push_back({std::move(job), wish.allow_failure, find_denial(command)});
    plan_.run.commands.push_back(std::move(command));
  }

  std::string choose_cwd(const CommandWish& wish, const std::string& name) const {
    const auto& cwd = wish.cwd.empty() ? wish_.options.default_cwd : wish.cwd;
    if (cwd.empty()) return settings_.workspace_path;
    if (cwd.starts_with('/') && cwd.size() < 4 * kKiB) return cwd;
    throw bad_argument(wish.cwd.empty() ? "options.default_cwd" : name + ".cwd",
                       fmt::format("must be an absolute path, such as {}/app", settings_.workspace_path));
  }

  std::string choose_user() const {
    if (to_lower(wish_.options.as_user) != "root") return "";
    if (!settings_.sandbox_user) return "0:0";
    throw Error(
        ErrorCode::policy_violation,
        fmt::format("as_user cannot be 'root': SANDBOX_MCP_SANDBOX_USER makes every command run as {}. "
                    "Leave as_user out.",
                    *settings_.sandbox_user),
        {{"field", "as_user"}, {"value", "root"}, {"limit", *settings_.sandbox_user}});
  }

  std::int64_t choose_timeout(std::int64_t wanted_ms, const std::string& name) {
    const std::chrono::milliseconds wanted(wanted_ms);
    if (wanted < 0ms || wanted > 24h)
      throw bad_argument(name, "must be from 0, for the default, to 86400000");
    if (wanted == 0ms) return settings_.runs.limits.timeout_seconds;
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(wanted).count();
    const auto most = settings_.max_limits.timeout_seconds;
    if (seconds > most) warn(fmt::format("timeout_ms was clamped to the maximum, {}000.", most));
    return std::min<std::int64_t>(seconds, most);
  }

  Environment admitted(Environment variables, const std::string& name) {
    std::erase_if(variables, [&](const auto& variable) {
      const auto& key = variable.first;
      // Not quoted: a malformed name may well hold a pasted value.
      if (key.empty() || key.size() > 256 || key.find_first_of(std::string("=\0", 2)) != std::string::npos) {
        throw bad_argument(name,
                           R"(has a name that is empty, too long or holds '='. Write {"NAME": "value"})");
      }
      const bool is_denied = settings_.strict_env_denylist && is_credential(key, variable.second);
      if (is_denied) warn(key + " was dropped: names that look like credentials are denied.");
      return is_denied;
    });
    return variables;
  }

  void add_variables(const CommandWish& wish, const std::string& name, RunCommand& command, Launch& launch) {
    auto merged = admitted(wish.environment, name);
    merged.insert(defaults_.begin(), defaults_.end());
    std::size_t bytes = 0;
    for (const auto& [key, value] : merged) {
      const auto& variable = launch.environment.emplace_back(fmt::format("{}={}", key, value));
      bytes += variable.size() + sizeof(void*);
      environment_bytes_ += variable.size() + sizeof(std::string);
      if (variable.size() > kMaxVariableBytes || bytes > kMaxEnvironmentBytes ||
          environment_bytes_ > kMaxRunEnvironmentBytes) {
        throw bad_argument(name,
                           "is too large: a value may take 120 KB, a command's 512 KB, and a run's 4 MB");
      }
      command.environment_keys.push_back(key);
    }
  }

  std::optional<std::string> find_denial(const RunCommand& command) const {
    const auto text = command.argv.empty() ? command.shell : join(command.argv, " ");
    const auto found =
        std::ranges::find_if(denylist_, [&](const RE2& pattern) { return RE2::PartialMatch(text, pattern); });
    return found == denylist_.end() ? std::nullopt : std::optional(found->pattern());
  }

  void warn(std::string warning) {
    constexpr std::size_t kMaxWarnings = 20;
    auto& warnings = plan_.warnings;
    if (warnings.size() > kMaxWarnings || std::ranges::count(warnings, warning) > 0) return;
    warnings.push_back(warnings.size() < kMaxWarnings ? std::move(warning)
                                                      : "There are more warnings like these.");
  }

  const RunWish& wish_;
  const Settings& settings_;
  std::list<RE2> denylist_;
  Environment defaults_;
  std::size_t environment_bytes_ = 0;
  RunPlan plan_;
};

}  // namespace

RunPlan plan_run(const RunWish& wish, const Settings& settings) {
  if (!is_identifier(wish.identifier)) {
    throw bad_argument("identifier", "must be 1 to 36 letters, digits, '_' or '-', such as chat-42");
  }
  if (wish.commands.empty())
    throw bad_argument("commands", R"(needs at least one, such as [{"shell": "ls"}])");
  return Planner(wish, settings).plan();
}

bool is_identifier(const std::string& text) {
  static const RE2 form("[a-zA-Z0-9_-]{1,36}");
  return RE2::FullMatch(text, form);
}

void check_loose_identifier(const std::string& identifier) {
  if (trim(identifier).empty() || identifier.size() > 256) {
    throw bad_argument("identifier", "must be the one that run_sandbox was given");
  }
}

std::chrono::seconds choose_ttl(std::optional<std::int64_t> wanted, const Settings& settings) {
  const std::chrono::seconds ttl(wanted.value_or(0));
  return std::min(ttl > 0s ? ttl : settings.runs.default_ttl, settings.runs.max_ttl);
}

// A little later, so that a live server gets there first.
std::chrono::milliseconds idle_limit_for(std::chrono::seconds ttl) { return ttl + 2s; }

ExperimentPlan plan_named_sandbox(const std::string& identifier, std::chrono::seconds ttl,
                                  const Settings& settings) {
  const auto now = current_time();
  Experiment experiment{.id = new_id(kExperimentPrefix),
                        .project_name = to_utf8(identifier),
                        .base_image = settings.runs.image,
                        .network_mode = settings.runs.network_mode,
                        .limits = settings.runs.limits,
                        .workspace_path = settings.workspace_path,
                        .idle_limit = idle_limit_for(ttl),
                        .created_at = now,
                        .identifier = identifier,
                        .expires_at = now + ttl};
  if (experiment.network_mode == NetworkMode::allowlist) experiment.allowed_hosts = settings.allowed_hosts;
  check_allowed(experiment, settings);
  return {std::move(experiment)};
}

std::string sandbox_name(const std::string& identifier) {
  static const RE2 foreign("[^a-z0-9-]+", RE2::Latin1);
  static const RE2 outer_dashes("^-+|-+$");
  auto slug = to_lower(identifier);
  RE2::GlobalReplace(&slug, foreign, "-");
  RE2::GlobalReplace(&slug, outer_dashes, "");
  return fmt::format("mcp-sbx-{}-{}", slug.empty() ? "chat" : slug.substr(0, 40),
                     sha256_of(identifier).substr(0, 8));
}

std::string fallback_sandbox_name(const std::string& identifier, const std::string& experiment_id) {
  return sandbox_name(identifier) + "-" + experiment_id.substr(kExperimentPrefix.size());
}

std::string named_sandbox_user(const Settings& settings) { return settings.sandbox_user.value_or(kRunUser); }

std::string policy_fingerprint(const Settings& settings) {
  const auto& runs = settings.runs;
  // mcp-sandboxd's recipe, so that its sandboxes keep theirs. Its pods have no choice of network.
  auto policy = fmt::format("nnp={};cap_add={};cap_drop={}", runs.privileges.no_new_privileges,
                            sorted_list(runs.privileges.added), sorted_list(runs.privileges.dropped));
  if (runs.network_mode != NetworkMode::enabled) {
    policy = fmt::format("network={};{}", name_of(runs.network_mode), policy);
  } else if (settings.backend.has_named_networks) {
    policy = fmt::format("network={};{}", runs.network_name, policy);
  }
  if (settings.runtime) policy += ";runtime=" + *settings.runtime;
  if (settings.sandbox_user) policy += ";user=" + *settings.sandbox_user;
  if (runs.network_mode == NetworkMode::allowlist || runs.network_mode == NetworkMode::downloads) {
    policy += ";hosts=" + sorted_list(settings.allowed_hosts);
  }
  return sha256_of(policy).substr(0, 16);
}

}  // namespace sandbox

#pragma once

#include "core/model/run.hpp"
#include "core/policy/admission.hpp"

// Turns what `run_sandbox` is asked for into what it does.
namespace sandbox {

struct CommandWish {
  std::string shell;
  std::vector<std::string> argv;
  std::string cwd;
  Environment environment;
  std::int64_t timeout_ms = 0;
  bool allow_failure = false;
};

struct RunOptions {
  std::optional<std::int64_t> ttl_seconds;
  std::string default_cwd;
  Environment default_environment;
  std::string as_user;
  bool continue_on_error = false;
  bool lock_sandbox = false;
  std::optional<bool> await_completion;
  std::optional<std::int64_t> await_timeout_ms;
};

struct RunWish {
  std::string identifier;
  std::vector<CommandWish> commands;
  RunOptions options;
};

struct RunStep {
  /// It has no experiment yet.
  Job job;
  bool allow_failure = false;
  /// The pattern of the denylist that it matches.
  std::optional<std::string> denied_by;
};

struct RunPlan {
  Run run;
  /// One for each command. Apart from the run, because that is stored and their variables never are.
  std::vector<RunStep> steps;
  std::chrono::seconds ttl{};
  bool continue_on_error = false;
  bool takes_lock = false;
  /// How long the caller waits for the end, if at all.
  std::optional<std::chrono::milliseconds> await;
  std::vector<std::string> warnings;
};

RunPlan plan_run(const RunWish& wish, const Settings& settings);

bool is_identifier(const std::string& text);

/// For deleting and restarting, which take any identifier of 1 to 256 bytes.
void check_loose_identifier(const std::string& identifier);

std::chrono::seconds choose_ttl(std::optional<std::int64_t> wanted, const Settings& settings);

/// When a sandbox with this time to live stops by itself, should no server be there to delete it.
std::chrono::milliseconds idle_limit_for(std::chrono::seconds ttl);

ExperimentPlan plan_named_sandbox(const std::string& identifier, std::chrono::seconds ttl,
                                  const Settings& settings);

/// The container's name, unless another has taken it.
std::string sandbox_name(const std::string& identifier);
/// For when that is taken.
std::string fallback_sandbox_name(const std::string& identifier, const std::string& experiment_id);

/// Unless the operator names another. It is mcp-sandboxd's too.
inline constexpr const char* kRunUser = "1000:1000";

/// Who commands run as, unless they ask for root.
std::string named_sandbox_user(const Settings& settings);

/// Of the network, the privileges, the runtime and the user. A sandbox with another one is replaced.
std::string policy_fingerprint(const Settings& settings);

}  // namespace sandbox

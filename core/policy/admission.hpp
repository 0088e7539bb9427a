#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/model/files.hpp"
#include "core/model/job.hpp"
#include "core/model/settings.hpp"
#include "core/policy/services.hpp"

// Turns what an agent asks for into what it gets. All of it is decided before any engine is called.
namespace sandbox {

/// The kernel refuses an argument of 128 KiB or more.
inline constexpr std::size_t kMaxCommandBytes = 120 * kKiB;

struct ExperimentWish {
  std::optional<std::string> project_path;
  std::optional<std::string> base_image;
  std::optional<std::string> network_mode;
  std::optional<double> cpu_limit;
  std::optional<std::string> memory_limit;
  std::optional<std::int64_t> timeout;
  std::vector<std::string> environment_allowlist;
  std::vector<std::string> setup_commands;
  std::optional<std::string> mount_strategy;
  std::optional<std::string> objective;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::optional<std::string> workdir;
  std::optional<std::string> test_command;
  std::optional<std::string> user;
  bool run_entrypoint = false;
  std::vector<std::string> allowed_hosts;
  /// An id or a name.
  std::optional<std::string> from_snapshot;
  /// `auto`, `none`, or a path in the project.
  std::optional<std::string> environment;
  std::optional<bool> history;
  std::vector<ServiceWish> services;
};

class Spare;
struct EnvironmentPlan;

/// What was done ahead in a spare container.
struct Preparation {
  /// If it started from a cached environment: the stamps that the baseline's entries have there.
  std::shared_ptr<const std::vector<std::int64_t>> stamps;
  /// The digests of the contents that it has in stock.
  std::vector<std::string> stock;
};

struct ExperimentPlan {
  Experiment experiment;
  /// Apart from the experiment, because that is stored and these values never are.
  Environment environment;
  FileChoice files;
  bool run_entrypoint = false;
  /// Until the project's files have been read.
  std::vector<ServiceWish> wanted_services;
  /// As in `SandboxSpec`.
  std::optional<std::string> takes_over;
  /// For one from a snapshot: its project's files are to be as the host has them now.
  bool takes_current_tree = false;
  /// It lives only within another's creation, and counts with that against the limit.
  bool shares_slot = false;
  /// The container that waits under the experiment's id, if one does.
  std::shared_ptr<Spare> spare;
  /// Of that spare.
  Preparation preparation;
  /// As in `SandboxSpec`.
  std::vector<LentFolder> lent_folders;
  /// Null unless the project's environment is wanted.
  std::shared_ptr<const EnvironmentPlan> project_environment;
};

/// `wish.project_path` must already be absolute and free of links.
ExperimentPlan plan_experiment(const ExperimentWish& wish, const Settings& settings);

/// Throws if these settings forbid the experiment, which another server may have made.
void check_allowed(const Experiment& experiment, const Settings& settings);

/// The live experiment as it would be with this network, under the rules of a creation.
Experiment plan_network(Experiment experiment, const std::optional<std::string>& mode,
                        const std::vector<std::string>& hosts, const Settings& settings);

struct JobWish {
  std::optional<std::string> command;
  std::vector<std::string> argv;
  std::optional<std::int64_t> timeout;
  std::optional<std::string> workdir;
  std::optional<std::string> input;
  std::optional<std::string> user;
  bool is_interactive = false;
  bool keeps_running = false;
  std::optional<std::string> service;
};

/// Models that must fill in every field send a blank for one that they mean to leave out.
bool is_given(const std::optional<std::string>& text);

/// Whether it has a package manager fetch something, going by its words.
bool is_install_command(const std::string& command);

/// Relative to the workspace.
std::string choose_workdir(const std::optional<std::string>& wanted, const Experiment& experiment);

/// A `command` becomes what `wish` asks for.
Job plan_job(const JobWish& wish, JobKind kind, const Experiment& experiment, const Settings& settings);

/// Dates it, and gives its signal the usual spelling.
JobInput plan_input(JobInput input);

/// Throws INVALID_IMAGE if the image has nothing to run.
Job plan_entrypoint(const Entrypoint& entrypoint, const Experiment& experiment);

}  // namespace sandbox

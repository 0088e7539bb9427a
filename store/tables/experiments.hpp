#pragma once

#include <map>
#include <string_view>

#include "core/model/experiment.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// Of a row of `experiments`: it has a sandbox, or is getting one. Word for word as in the index
/// `named_sandboxes`, or SQLite would not use that.
inline constexpr std::string_view kHoldsSandbox =
    "(status = 'CREATING' OR (status != 'DESTROYED' AND container_id IS NOT NULL))";

/// Throws CAPACITY_EXCEEDED unless `wanted` slots are free, counting those held in whichever process.
void check_capacity(Database& database, std::int64_t capacity, std::int64_t experiments,
                    std::int64_t slots_each);

/// Checks the capacity first. Throws EXPERIMENT_BUSY if another experiment holds its identifier.
void add_experiment(Database& database, const Experiment& experiment, std::int64_t capacity);

/// Saves what creation settles: the limits, the sandbox, the import, warnings and the error.
void update_experiment(Database& database, const Experiment& experiment);
/// The same, and what its sandbox is to be made from, which its environment may change until then.
void update_origin(Database& database, const Experiment& experiment);

void add_warnings(Database& database, const std::string& id, const std::vector<std::string>& warnings);

/// The sandbox is running, and its idle time starts now.
void note_use(Database& database, const std::string& id);
/// It was found stopped before its time. A use since `seen_at` overrules that.
void note_stopped(Database& database, const std::string& id, Timestamp seen_at);
/// What the next job is to tell of the sandbox having stopped.
void add_notice(Database& database, const std::string& id, const std::string& notice);
void clear_notice(Database& database, const std::string& id);

/// Nothing once the destroy is over, or has been refused.
void note_destroy_step(Database& database, const std::string& id, std::optional<DestroyStep> step);

void forget_experiment(Database& database, const std::string& id);

/// The only way to change a status. Checks the move against what is stored, and records it.
Experiment transition(Database& database, const std::string& id, ExperimentStatus target,
                      const std::string& reason);
/// For one that this transaction has just loaded.
Experiment transition(Database& database, Experiment it, ExperimentStatus target, const std::string& reason);

std::optional<Experiment> find_experiment(Database& database, const std::string& id);
/// Throws EXPERIMENT_NOT_FOUND.
Experiment load_experiment(Database& database, const std::string& id);

/// Newest first.
std::vector<Experiment> list_experiments(Database& database, std::optional<ExperimentStatus> status,
                                         std::int64_t limit);

/// All that have a sandbox or are getting one, newest first.
std::vector<Experiment> list_with_sandbox(Database& database);

/// Those that some process was working on, and may have died at.
std::vector<std::string> experiments_in_flight(Database& database);
std::vector<std::string> sandboxes_unused_since(Database& database, Timestamp time);

/// The one with this identifier that has a sandbox, or is getting one.
std::optional<Experiment> find_named(Database& database, const std::string& identifier);
void set_lifetime(Database& database, const std::string& id, Timestamp expires_at,
                  std::chrono::milliseconds idle_limit);
/// Of those that are past their time and have no work in flight.
std::vector<std::string> expired_identifiers(Database& database, Timestamp now);

std::int64_t count_named(Database& database);
std::map<ExperimentStatus, std::int64_t> count_by_status(Database& database);

/// Texts that change when there is news.
std::string version_of_experiments(Database& database);
std::string version_of_experiment(Database& database, const std::string& id);

std::vector<Transition> load_transitions(Database& database, const std::string& id);

}  // namespace sandbox::store

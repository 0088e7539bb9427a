#pragma once

#include "core/experiment.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// Throws CAPACITY_EXCEEDED if `capacity` experiments already hold a slot, in whichever process.
void add_experiment(Database& database, const Experiment& experiment, std::int64_t capacity);

/// Saves what creation settles: the limits, the sandbox, the import, warnings and the error.
void update_experiment(Database& database, const Experiment& experiment);

/// The only way to change a status. Checks the move against what is stored, and records it.
Experiment transition(Database& database, const std::string& id, ExperimentStatus target,
                      const std::string& reason);

std::optional<Experiment> find_experiment(Database& database, const std::string& id);
/// Throws EXPERIMENT_NOT_FOUND.
Experiment load_experiment(Database& database, const std::string& id);

/// Newest first.
std::vector<Experiment> list_experiments(Database& database, std::optional<ExperimentStatus> status,
                                         std::int64_t limit);

/// Those that some process was working on, and may have died at.
std::vector<std::string> experiments_in_flight(Database& database);

std::vector<Transition> load_transitions(Database& database, const std::string& id);

}  // namespace sandbox::store

#pragma once

#include "core/model/experiment.hpp"
#include "core/model/files.hpp"
#include "store/database.hpp"

// How much of an experiment's history its saved changes cover.
namespace sandbox::store {

/// What is over when a look at the sandbox begins, and so is in what that finds.
struct Coverage {
  Timestamp began_at;
  std::int64_t baseline = 0;
  /// The numbers of the last job and the last write.
  std::int64_t job = 0;
  std::int64_t write = 0;
};

Coverage load_coverage(Database& database, const std::string& experiment_id);

void save_look(Database& database, const std::string& experiment_id, const Coverage& coverage,
               const ChangeSet& changes);

/// For a look that was taken without the experiment's lock: whether what is stored now must stay.
bool is_look_overtaken(Database& database, const std::string& experiment_id, const Coverage& coverage);

struct UnsavedSteps {
  std::int64_t commands = 0;
  std::int64_t writes = 0;
  /// It is a copy, and the changes that it began with were never saved as its own.
  bool has_inherited = false;

  bool any() const { return commands > 0 || writes > 0 || has_inherited; }
};

UnsavedSteps count_unsaved_steps(Database& database, const std::string& experiment_id);

void note_loss(Database& database, const std::string& experiment_id, const Loss& loss);

}  // namespace sandbox::store

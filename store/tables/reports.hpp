#pragma once

#include "core/model/report.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// `changes` is passed in because it may be fresher than what is stored.
Report load_report(Database& database, const std::string& experiment_id, const ChangeSet& changes);
/// With the changes of the last look.
Report load_last_report(Database& database, const std::string& experiment_id);

}  // namespace sandbox::store

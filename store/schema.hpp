#pragma once

#include "store/database.hpp"
#include "store/files/state_directory.hpp"

namespace sandbox::store {

/// Opens the database and brings it up to date. One written by a newer version, or by another program,
/// is refused untouched.
std::shared_ptr<Database> open_database(const StateDirectory& directory);

/// The random name that tells this state directory's containers from all others.
std::string instance_id(Database& database);

/// Throws STORAGE_ERROR if a newer version has migrated the database, as it may while this one runs.
void check_format(Database& database);

}  // namespace sandbox::store

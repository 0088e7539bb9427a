#pragma once

#include "core/model/network.hpp"
#include "store/database.hpp"

namespace sandbox::store {

/// A sandbox can ask for any number of names, so only so many are kept. One never reached goes first.
void record_attempt(Database& database, const std::string& experiment_id, const Attempt& attempt);

/// By name.
std::vector<HostRecord> load_hosts(Database& database, const std::string& experiment_id);
/// Those that were refused or failed at that time or later, the earliest first.
std::vector<HostRecord> load_unreached_hosts(Database& database, const std::string& experiment_id,
                                             Timestamp since);

}  // namespace sandbox::store

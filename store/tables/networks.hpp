#pragma once

#include "core/model/network.hpp"
#include "store/database.hpp"

// What each sandbox may reach, and the registries that were learned.
namespace sandbox::store {

/// Fills in the stored part. An experiment that is unknown or destroyed has no network.
NetworkRules load_network_rules(Database& database, const std::string& experiment_id);

void set_network(Database& database, const std::string& experiment_id, NetworkMode mode,
                 const std::vector<std::string>& allowed_hosts);
/// It overrules the experiment's own mode, and only while that is being created. Nothing ends it.
void set_build_access(Database& database, const std::string& experiment_id,
                      std::optional<sandbox::Access> access, bool learns);
void note_private_files(Database& database, const std::string& experiment_id);
/// Makes the experiment's certificate authority, unless it has one.
void ensure_authority(Database& database, const std::string& experiment_id);

void set_learned_key(Database& database, const std::string& experiment_id, const std::string& key);
/// Only while the experiment learns.
void learn_registry(Database& database, const std::string& experiment_id, const Destination& place);
void copy_learned(Database& database, const std::string& from_key, const std::string& to_key);
bool has_learned_since(Database& database, const std::string& key, Timestamp time);

}  // namespace sandbox::store

#pragma once

#include "actors/framework/actor.hpp"

// With `goes_by_labels`, a container's labels make it an identifier's sandbox, though no record does.
namespace sandbox::actors {

/// Those of one identifier, or all.
Task<std::vector<EngineObject>> list_labelled(Actor& self, std::optional<std::string> identifier);

/// Newest first, but what a failure left behind last. None while an experiment holds the identifier.
Task<std::vector<EngineObject>> find_by_label(Actor& self, const std::string& identifier);

Task<> remove_containers(Actor& self, const std::vector<EngineObject>& containers);

/// Makes a record for a container that another server of ours made, or removes it if it is only a leftover.
Task<> adopt(Actor& self, const EngineObject& container, std::chrono::seconds ttl);

/// Whether it was made under today's policy.
bool is_current(const EngineObject& container, Settings settings);

/// Its label has only the first expiry, but a guest knows the last, and stops then.
bool has_expired_by_label(const EngineObject& container, Timestamp now);

}  // namespace sandbox::actors

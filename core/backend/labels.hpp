#pragma once

// How every backend marks what it makes. Sandboxes outlive servers, so these never change.
namespace sandbox::labels {

inline constexpr const char* kManaged = "sandbox-mcp.managed";
inline constexpr const char* kProject = "sandbox-mcp.experiment";
inline constexpr const char* kInstance = "sandbox-mcp.instance";
inline constexpr const char* kExperimentId = "sandbox-mcp.id";
inline constexpr const char* kContainerRole = "sandbox-mcp.container";
/// The role of a container that fences its experiment's network, and is gone a moment later.
inline constexpr const char* kFencerRole = "fencer";
/// The role of a snapshot that is a cached environment. Once it is removed, only a spare can still stand on
/// it.
inline constexpr const char* kEnvironmentRole = "environment";
inline constexpr const char* kProfile = "sandbox-mcp.profile";
constexpr const char* profile_label(bool goes_by_labels) { return goes_by_labels ? "sandboxd" : "standard"; }
inline constexpr const char* kUser = "sandbox-mcp.user";

}  // namespace sandbox::labels

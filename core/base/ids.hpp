#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

inline constexpr std::string_view kExperimentPrefix = "exp_";
inline constexpr std::string_view kJobPrefix = "job_";
inline constexpr std::string_view kArtifactPrefix = "art_";
inline constexpr std::string_view kSnapshotPrefix = "snap_";

/// `prefix` and 12 random hex digits.
std::string new_id(std::string_view prefix);

/// Version 4, in lower case.
std::string new_uuid();
bool is_uuid(std::string_view text);

/// The number that an id spells, or nothing if it is not an id with this prefix.
std::optional<std::int64_t> id_number(std::string_view id, std::string_view prefix);

}  // namespace sandbox

#pragma once

#include <cstdint>

// Shows whether a network policy bites. A witness listens on three ports, and the policy lets a sandbox
// through to one of them only. Silence at the others counts as proof only while that one answers.
namespace sandbox::guest {

inline constexpr std::uint16_t kAllowedPort = 61081;
/// Each is closed by one direction of the policy alone.
inline constexpr std::uint16_t kNoWayOutPort = 61082;
inline constexpr std::uint16_t kNoWayInPort = 61083;

inline constexpr const char* kEnforced = "enforced";
inline constexpr const char* kIgnored = "ignored";
inline constexpr const char* kUnreachable = "unreachable";

/// Returns when it is told to end, or after some minutes.
void run_witness();

/// One of the three words above. It allows some seconds for a new policy to take hold.
const char* try_witness(const char* address);

}  // namespace sandbox::guest

#pragma once

#include <cstdint>

// Shows whether a network policy bites. A witness listens on two ports, and the policy lets a sandbox out to
// one of them only. Silence at the other counts as proof only while the first one answers.
namespace sandbox::guest {

inline constexpr std::uint16_t kAllowedPort = 61081;
inline constexpr std::uint16_t kForbiddenPort = 61082;

inline constexpr const char* kEnforced = "enforced";
inline constexpr const char* kIgnored = "ignored";
inline constexpr const char* kUnreachable = "unreachable";

/// Returns when it is told to end, or after some minutes.
void run_witness();

/// One of the three words above. It allows some seconds for a new policy to take hold.
const char* try_witness(const char* address);

}  // namespace sandbox::guest

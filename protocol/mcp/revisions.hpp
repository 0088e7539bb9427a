#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace sandbox::protocol {

/// Stateless: every request names it in `_meta`.
inline constexpr std::string_view kModernRevision = "2026-07-28";

inline constexpr const char* kVersionKey = "io.modelcontextprotocol/protocolVersion";
inline constexpr const char* kCapabilitiesKey = "io.modelcontextprotocol/clientCapabilities";

/// Agreed once, by `initialize`. Newest first; revisions are dates, and compare as text.
inline constexpr std::array<std::string_view, 4> kLegacyRevisions{"2025-11-25", "2025-06-18", "2025-03-26",
                                                                  "2024-11-05"};

/// The only one that has batches.
inline constexpr std::string_view kBatchRevision = "2025-03-26";

inline constexpr std::string_view kFirstElicitingRevision = "2025-06-18";

inline bool is_legacy_revision(std::string_view revision) {
  return std::ranges::find(kLegacyRevisions, revision) != kLegacyRevisions.end();
}

enum class Era { legacy, modern };

}  // namespace sandbox::protocol

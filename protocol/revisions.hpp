#pragma once

#include <array>
#include <string_view>

namespace sandbox::protocol {

/// Stateless: every request names it in `_meta`.
inline constexpr std::string_view kModernRevision = "2026-07-28";

/// Agreed once, by `initialize`. Newest first; revisions are dates, and compare as text.
inline constexpr std::array<std::string_view, 4> kLegacyRevisions{"2025-11-25", "2025-06-18", "2025-03-26",
                                                                  "2024-11-05"};

/// The only one that has batches.
inline constexpr std::string_view kBatchRevision = "2025-03-26";

enum class Era { legacy, modern };

}  // namespace sandbox::protocol

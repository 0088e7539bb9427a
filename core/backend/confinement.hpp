#pragma once

#include <string_view>

#include "core/backend/sandbox_ref.hpp"
#include "core/model/settings.hpp"

// What a sandbox is like on every backend.
namespace sandbox {

inline constexpr const char* kGuestPath = "/.sandbox-mcp/guest";

/// The guest's executable, and the architecture that it runs on in Go's spelling, which engines use.
struct GuestProgram {
  std::string_view bytes;
  std::string_view architecture;
};
using GuestPrograms = std::vector<GuestProgram>;

/// Throws UNSUPPORTED if there is none.
GuestProgram guest_for(const GuestPrograms& guests, std::string_view os, std::string_view architecture);

struct Grant {
  Privileges privileges;
  /// Capabilities that the guest alone may use.
  std::vector<std::string> lent;
};

/// The guest needs six capabilities to serve another user, whatever the operator allows root's commands.
Grant grant_for(const SandboxRef& ref, const Settings& settings);

/// Both count as memory that no kill can free. Under half together, filling them gives ENOSPC, not an OOM.
std::int64_t tmp_bytes(const Limits& limits, const Settings& settings);
std::int64_t shm_bytes(const Limits& limits);

/// Who commands run as, where the image would have it be `image_user`.
std::string user_for(const SandboxRef& ref, const Settings& settings, const std::string& image_user);

}  // namespace sandbox

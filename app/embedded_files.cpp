#include "app/embedded_files.hpp"

#include "core/base/embed.hpp"

#ifdef SANDBOX_GUEST_AMD64
SANDBOX_EMBED(sandbox_guest_amd64, SANDBOX_FILE(SANDBOX_GUEST_AMD64))
#endif
#ifdef SANDBOX_GUEST_ARM64
SANDBOX_EMBED(sandbox_guest_arm64, SANDBOX_FILE(SANDBOX_GUEST_ARM64))
#endif
SANDBOX_EMBED(sandbox_dockerfile, SANDBOX_FILE(SANDBOX_DOCKERFILE))

namespace sandbox::app {

GuestPrograms embedded_guests() {
  GuestPrograms guests;
#ifdef SANDBOX_GUEST_AMD64
  guests.push_back({sandbox_guest_amd64(), "amd64"});
#endif
#ifdef SANDBOX_GUEST_ARM64
  guests.push_back({sandbox_guest_arm64(), "arm64"});
#endif
  return guests;
}

std::string_view embedded_dockerfile() { return sandbox_dockerfile(); }

}  // namespace sandbox::app

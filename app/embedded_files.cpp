#include "app/embedded_files.hpp"

// The assembler takes a megabyte in no time, where a generated array would take the compiler seconds.
// ccache notices `.incbin`, and does not serve a stale guest.
// NOLINTBEGIN(modernize-avoid-c-arrays)
#define EMBED(name, path)                                                                             \
  asm(".pushsection .rodata\n" #name "_begin:\n.incbin \"" path "\"\n" #name "_end:\n.popsection\n"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[];                                 \
  extern "C" [[gnu::visibility("hidden")]] const char name##_end[];

#ifdef SANDBOX_GUEST_AMD64
EMBED(sandbox_guest_amd64, SANDBOX_GUEST_AMD64)
#endif
#ifdef SANDBOX_GUEST_ARM64
EMBED(sandbox_guest_arm64, SANDBOX_GUEST_ARM64)
#endif
EMBED(sandbox_dockerfile, SANDBOX_DOCKERFILE)
// NOLINTEND(modernize-avoid-c-arrays)

namespace sandbox::app {

GuestPrograms embedded_guests() {
  GuestPrograms guests;
#ifdef SANDBOX_GUEST_AMD64
  guests.push_back({{sandbox_guest_amd64_begin, sandbox_guest_amd64_end}, "amd64"});
#endif
#ifdef SANDBOX_GUEST_ARM64
  guests.push_back({{sandbox_guest_arm64_begin, sandbox_guest_arm64_end}, "arm64"});
#endif
  return guests;
}

std::string_view embedded_dockerfile() { return {sandbox_dockerfile_begin, sandbox_dockerfile_end}; }

}  // namespace sandbox::app

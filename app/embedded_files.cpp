#include "app/embedded_files.hpp"

// The assembler takes a megabyte in no time, where a generated array would take the compiler seconds.
// ccache notices `.incbin`, and does not serve a stale guest.
asm(".pushsection .rodata\n"
    "sandbox_guest_begin:\n"
    ".incbin \"" SANDBOX_GUEST_FILE
    "\"\n"
    "sandbox_guest_end:\n"
    "sandbox_dockerfile:\n"
    ".incbin \"" SANDBOX_DOCKERFILE
    "\"\n"
    ".byte 0\n"
    ".popsection\n");

extern "C" {
[[gnu::visibility("hidden")]] extern const char sandbox_guest_begin[];  // NOLINT(modernize-avoid-c-arrays)
[[gnu::visibility("hidden")]] extern const char sandbox_guest_end[];    // NOLINT(modernize-avoid-c-arrays)
[[gnu::visibility("hidden")]] extern const char sandbox_dockerfile[];   // NOLINT(modernize-avoid-c-arrays)
}

namespace sandbox::app {

docker::GuestProgram embedded_guest() {
#if defined(__x86_64__)
  constexpr std::string_view kArchitecture = "amd64";
#elif defined(__aarch64__)
  constexpr std::string_view kArchitecture = "arm64";
#else
#error "Name this architecture as Docker does."
#endif
  return {{sandbox_guest_begin, sandbox_guest_end}, kArchitecture};
}

std::string_view embedded_dockerfile() { return sandbox_dockerfile; }

}  // namespace sandbox::app

#pragma once

#include <string_view>

// The assembler takes a megabyte in no time, where a generated array would take the compiler seconds. The
// source that uses these needs its files in OBJECT_DEPENDS. ccache notices `.incbin`, and serves nothing
// stale.

#define SANDBOX_FILE(path) ".incbin \"" path "\"\n"

#ifdef __APPLE__
#define SANDBOX_CONSTANTS "__TEXT,__const"
#else
#define SANDBOX_CONSTANTS ".rodata"
#endif

/// Defines `std::string_view name()`, the bytes of one or more `SANDBOX_FILE`s. Use it outside any namespace.
// NOLINTBEGIN(modernize-avoid-c-arrays)
#define SANDBOX_EMBED(name, files)                                                                           \
  asm(".pushsection " SANDBOX_CONSTANTS "\n" #name "_begin:\n" files #name "_end:\n.byte 0\n.popsection\n"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[] asm(#name "_begin");                    \
  extern "C" [[gnu::visibility("hidden")]] const char name##_end[] asm(#name "_end");                        \
  inline std::string_view name() { return {name##_begin, name##_end}; }
// NOLINTEND(modernize-avoid-c-arrays)

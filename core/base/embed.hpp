#pragma once

#include <string_view>

// The assembler takes a megabyte in no time, where a generated array would take the compiler seconds. The
// source that uses these needs its files in OBJECT_DEPENDS. ccache notices `.incbin`, and serves nothing
// stale.

#define SANDBOX_FILE(path) ".incbin \"" path "\"\n"

/// Defines `std::string_view name()`, the bytes of one or more `SANDBOX_FILE`s. Use it outside any namespace.
// NOLINTBEGIN(modernize-avoid-c-arrays)
#define SANDBOX_EMBED(name, files)                                                    \
  asm(".pushsection .rodata\n" #name "_begin:\n" files #name "_end:\n.popsection\n"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[];                 \
  extern "C" [[gnu::visibility("hidden")]] const char name##_end[];                   \
  inline std::string_view name() { return {name##_begin, name##_end}; }
// NOLINTEND(modernize-avoid-c-arrays)

#pragma once

#include <cstdint>
#include <optional>

// What the system knows of this process.
namespace sandbox::os {

struct ProcessUsage {
  double cpu_seconds = 0;
  double open_files = 0;
  double resident_bytes = 0;
  double virtual_bytes = 0;
  /// Since the Unix epoch.
  double started_at_seconds = 0;
  double threads = 0;
};

/// Nothing if the system does not tell.
std::optional<ProcessUsage> read_process_usage();

std::uint32_t read_umask();

}  // namespace sandbox::os

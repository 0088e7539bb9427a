#include "core/os/process.hpp"

#include <filesystem>

#include <libproc.h>
#include <sys/resource.h>
#include <unistd.h>

namespace sandbox::os {

std::optional<ProcessUsage> read_process_usage() {
  proc_taskallinfo info{};
  rusage used{};
  if (::proc_pidinfo(::getpid(), PROC_PIDTASKALLINFO, 0, &info, sizeof info) != sizeof info ||
      ::getrusage(RUSAGE_SELF, &used) != 0) {
    return std::nullopt;
  }
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + time.tv_usec / 1e6;
  };
  std::error_code ignored;
  const auto open_files = std::distance(std::filesystem::directory_iterator("/dev/fd", ignored), {});
  return ProcessUsage{.cpu_seconds = seconds(used.ru_utime) + seconds(used.ru_stime),
                      .open_files = static_cast<double>(open_files),
                      .resident_bytes = static_cast<double>(info.ptinfo.pti_resident_size),
                      .virtual_bytes = static_cast<double>(info.ptinfo.pti_virtual_size),
                      .started_at_seconds = static_cast<double>(info.pbsd.pbi_start_tvsec),
                      .threads = static_cast<double>(info.ptinfo.pti_threadnum)};
}

}  // namespace sandbox::os

#include <sys/resource.h>

#include "core/os/process.hpp"
#include "protocol/http/routes/exposition.hpp"

namespace sandbox::protocol::http {

void add_process(Exposition& page) {
  const auto usage = os::read_process_usage();
  if (!usage) return;
  const auto limit = [](auto resource) {
    rlimit limits{};
    getrlimit(resource, &limits);
    return static_cast<double>(limits.rlim_cur);
  };
  page.single("counter", {"process_cpu_seconds_total", "User and system time spent."}, usage->cpu_seconds);
  page.single("gauge", {"process_open_fds", "Open file descriptors."}, usage->open_files);
  page.single("gauge", {"process_max_fds", "The limit on open file descriptors."}, limit(RLIMIT_NOFILE));
  page.single("gauge", {"process_resident_memory_bytes", "Resident memory."}, usage->resident_bytes);
  page.single("gauge", {"process_virtual_memory_bytes", "Virtual memory."}, usage->virtual_bytes);
  page.single("gauge", {"process_virtual_memory_max_bytes", "The limit on virtual memory."},
              limit(RLIMIT_AS));
  page.single("gauge", {"process_start_time_seconds", "When the process started, since the Unix epoch."},
              usage->started_at_seconds);
  page.single("gauge", {"process_threads", "Threads of the process."}, usage->threads);
}

}  // namespace sandbox::protocol::http

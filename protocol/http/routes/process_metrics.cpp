#include <filesystem>
#include <fstream>

#include <sys/resource.h>
#include <unistd.h>

#include "protocol/http/routes/exposition.hpp"

namespace sandbox::protocol::http {
namespace {

/// The numbers in `/proc/self/stat`, counted as in proc(5).
class ProcessStatus {
 public:
  enum Field { user_ticks = 14, system_ticks, threads = 20, start_ticks = 22, virtual_bytes, resident_pages };

  ProcessStatus() {
    std::string line;
    std::getline(std::ifstream("/proc/self/stat"), line, '\0');
    // The second field is the program's name, which may hold spaces.
    line.erase(0, line.rfind(')') + 1);
    for (const auto field : split(trim(line), ' ')) fields_.emplace_back(field);
  }

  bool is_readable() const { return fields_.size() + kFirst > resident_pages; }
  double operator[](Field field) const { return std::stod(fields_.at(field - kFirst)); }

 private:
  static constexpr std::size_t kFirst = 3;
  std::vector<std::string> fields_;
};

/// Read once, since it would move with every adjustment of the clock.
double boot_time_seconds() {
  static const double seconds = [] {
    std::ifstream status("/proc/stat");
    std::string word;
    while (status >> word && word != "btime") continue;
    double value = 0;
    status >> value;
    return value;
  }();
  return seconds;
}

}  // namespace

void add_process(Exposition& page) {
  using enum ProcessStatus::Field;
  const ProcessStatus status;
  if (!status.is_readable()) return;
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  const auto limit = [](auto resource) {
    rlimit limits{};
    getrlimit(resource, &limits);
    return static_cast<double>(limits.rlim_cur);
  };
  std::error_code ignored;
  const auto open_files = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});

  page.single("counter", {"process_cpu_seconds_total", "User and system time spent."},
              (status[user_ticks] + status[system_ticks]) / ticks_per_second);
  page.single("gauge", {"process_open_fds", "Open file descriptors."}, static_cast<double>(open_files));
  page.single("gauge", {"process_max_fds", "The limit on open file descriptors."}, limit(RLIMIT_NOFILE));
  page.single("gauge", {"process_resident_memory_bytes", "Resident memory."},
              status[resident_pages] * static_cast<double>(sysconf(_SC_PAGESIZE)));
  page.single("gauge", {"process_virtual_memory_bytes", "Virtual memory."}, status[virtual_bytes]);
  page.single("gauge", {"process_virtual_memory_max_bytes", "The limit on virtual memory."},
              limit(RLIMIT_AS));
  page.single("gauge", {"process_start_time_seconds", "When the process started, since the Unix epoch."},
              boot_time_seconds() + status[start_ticks] / ticks_per_second);
  page.single("gauge", {"process_threads", "Threads of the process."}, status[threads]);
}

}  // namespace sandbox::protocol::http

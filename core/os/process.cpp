#include "core/os/process.hpp"

#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "core/base/text.hpp"

namespace sandbox::os {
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

std::optional<ProcessUsage> read_process_usage() {
  using enum ProcessStatus::Field;
  const ProcessStatus status;
  if (!status.is_readable()) return std::nullopt;
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  std::error_code ignored;
  const auto open_files = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  return ProcessUsage{.cpu_seconds = (status[user_ticks] + status[system_ticks]) / ticks_per_second,
                      .open_files = static_cast<double>(open_files),
                      .resident_bytes = status[resident_pages] * static_cast<double>(sysconf(_SC_PAGESIZE)),
                      .virtual_bytes = status[virtual_bytes],
                      .started_at_seconds = boot_time_seconds() + status[start_ticks] / ticks_per_second,
                      .threads = status[threads]};
}

std::uint32_t read_umask() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;) {
    if (std::uint32_t mask = 0; word == "Umask:" && status >> std::oct >> mask) return mask;
  }
  return 022;
}

}  // namespace sandbox::os

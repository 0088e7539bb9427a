#include "core/os/process.hpp"

#include <filesystem>
#include <fstream>

#include <unistd.h>

#include "core/base/text.hpp"

namespace sandbox::os {
namespace {

/// The number that follows the word `label` in a file.
std::optional<std::int64_t> number_after(const char* label, const char* path) {
  std::ifstream file(path);
  for (std::string word; file >> word;) {
    if (std::int64_t number = 0; word == label && file >> number) return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<ProcessUsage> read_process_usage() {
  // Counted as in proc(5).
  enum Field {
    state = 3,
    user_ticks = 14,
    system_ticks,
    threads = 20,
    start_ticks = 22,
    virtual_bytes,
    resident_pages
  };
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  // The second field is the program's name, which may hold spaces.
  line.erase(0, line.rfind(')') + 1);
  const auto fields = split(trim(line), ' ');
  if (fields.size() + state <= resident_pages) return std::nullopt;
  const auto status = [&](std::size_t field) { return std::stod(std::string(fields.at(field - state))); };
  // Read once, since it would move with every adjustment of the clock.
  static const auto boot_seconds = static_cast<double>(number_after("btime", "/proc/stat").value_or(0));
  const auto ticks_per_second = static_cast<double>(sysconf(_SC_CLK_TCK));
  std::error_code ignored;
  const auto open_files = std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
  return ProcessUsage{.cpu_seconds = (status(user_ticks) + status(system_ticks)) / ticks_per_second,
                      .open_files = static_cast<double>(open_files),
                      .resident_bytes = status(resident_pages) * static_cast<double>(sysconf(_SC_PAGESIZE)),
                      .virtual_bytes = status(virtual_bytes),
                      .started_at_seconds = boot_seconds + status(start_ticks) / ticks_per_second,
                      .threads = status(threads)};
}

}  // namespace sandbox::os

#include "core/metrics.hpp"

#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <sys/resource.h>

#include "core/log.hpp"
#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol::http {
namespace {

using metrics::Counter;
using metrics::Timing;

struct Family {
  std::string name;
  std::string help;
  /// Empty if it has none.
  std::string label;
  /// Shown from the start, or a rate would miss the first of each.
  std::vector<std::string> known_values{""};
};

/// Prometheus's text format. Label values come from the program, and need no escaping.
class Exposition {
 public:
  void single(const char* type, const Family& family, double value) {
    begin(type, family);
    sample(family.name, {}, value);
  }

  void by_label(const char* type, const Family& family, std::map<std::string, std::int64_t> values) {
    begin(type, family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, count] : values) sample(family.name, labels_of(family, value), count);
  }

  void histogram(const Family& family, std::map<std::string, metrics::Histogram> values) {
    begin("histogram", family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, timings] : values) {
      const auto labels = labels_of(family, value);
      const auto bucket = [&](const auto& bound, std::int64_t count) {
        auto with_bound = labels;
        with_bound.push_back(fmt::format("le=\"{}\"", bound));
        sample(family.name + "_bucket", with_bound, count);
      };
      for (std::size_t index = 0; index < metrics::kBuckets.size(); ++index) {
        bucket(metrics::kBuckets.at(index), timings.within.at(index));
      }
      bucket("+Inf", timings.count);
      sample(family.name + "_sum", labels, timings.sum_seconds);
      sample(family.name + "_count", labels, timings.count);
    }
  }

  std::string text() && { return std::move(text_); }

 private:
  static std::vector<std::string> labels_of(const Family& family, const std::string& value) {
    if (family.label.empty()) return {};
    return {fmt::format("{}=\"{}\"", family.label, value)};
  }

  void begin(const char* type, const Family& family) {
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, type);
  }

  void sample(const std::string& name, const std::vector<std::string>& labels, auto value) {
    text_ += fmt::format("{}{} {}\n", name, labels.empty() ? "" : "{" + join(labels, ",") + "}", value);
  }

  std::string text_;
};

void add_census(Exposition& page, const actors::Census& census) {
  std::map<std::string, std::int64_t> experiments;
  for (const auto& [status, count] : census.experiments) experiments[name_of(status)] = count;
  page.by_label("gauge", {"mcp_active_sandboxes", "Live sandboxes that have an identifier."},
                {{"", census.live_sandboxes}});
  page.by_label("gauge", {"mcp_active_runs", "Runs that are queued or running."},
                {{"", census.unfinished_runs}});
  page.by_label("gauge", {"mcp_experiments", "Stored experiments.", "state", all_names<ExperimentStatus>()},
                std::move(experiments));
}

void add_readings(Exposition& page, metrics::Readings readings, const std::vector<std::string>& tools) {
  const auto add = [&](Counter counter, const Family& family) {
    page.by_label("counter", family, readings.counters[counter]);
  };
  add(Counter::runs, {"mcp_runs_total", "Runs that have ended.", "status", {"completed", "failed"}});
  add(Counter::commands, {"mcp_commands_total",
                          "Commands of runs that have ended.",
                          "status",
                          {"completed", "failed", "timed_out"}});
  add(Counter::reaper_deletes, {"mcp_reaper_deletes_total", "Sandboxes deleted because they had expired."});
  add(Counter::policy_refusals, {"mcp_policy_refusals_total",
                                 "Calls that policy refused.",
                                 "code",
                                 {name_of(ErrorCode::invalid_image), name_of(ErrorCode::policy_violation),
                                  name_of(ErrorCode::unauthorized_path)}});
  add(Counter::actor_restarts, {"mcp_actor_restarts_total",
                                "Actors started again after a crash.",
                                "kind",
                                {"docker_client", "experiment", "persistence", "run_manager"}});
  page.histogram({"mcp_command_duration_seconds", "How long the commands of runs took."},
                 readings.timings[Timing::command]);
  page.histogram(
      {"mcp_tool_call_duration_seconds", "How long tool calls took to be answered.", "tool", tools},
      readings.timings[Timing::tool_call]);
}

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

}  // namespace

Route metrics_route(const Settings& settings, actors::Service& service) {
  std::vector<std::string> tools;
  for (const auto& tool : all_tools(settings)) tools.push_back(tool.listing.at("name"));
  return [&service, tools](Exchange& exchange) {
    if (exchange.path() != "/metrics") return false;
    if (!require_get(exchange)) return true;
    Exposition page;
    // When the store fails, the other measures matter most.
    if (const auto census = ask(service, actors::TakeCensus{}, exchange)) {
      add_census(page, *census);
    } else {
      log::warning("census_failed", {{"error", census.error().message}});
    }
    add_readings(page, metrics::read(), tools);
    add_process(page);
    exchange.send(200, "text/plain; version=0.0.4; charset=utf-8", std::move(page).text());
    return true;
  };
}

}  // namespace sandbox::protocol::http

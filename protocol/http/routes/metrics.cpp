#include "core/base/metrics.hpp"

#include <sys/resource.h>

#include "core/base/log.hpp"
#include "core/os/process.hpp"
#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"
#include "protocol/http/routes/exposition.hpp"

namespace sandbox::protocol::http {
namespace {

using metrics::Counter;
using metrics::Timing;

/// The `process_*` metrics that Prometheus's own clients give.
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

void add_census(Exposition& page, const actors::Census& census) {
  std::map<std::string, std::int64_t> experiments;
  for (const auto& [status, count] : census.experiments) experiments[name_of(status)] = count;
  page.single("gauge", {"mcp_active_sandboxes", "Live sandboxes that have an identifier."},
              census.live_sandboxes);
  page.single("gauge", {"mcp_active_runs", "Runs that are queued or running."}, census.unfinished_runs);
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
  add(Counter::actor_restarts,
      {"mcp_actor_restarts_total",
       "Actors started again after a crash.",
       "kind",
       {"docker_client", "experiment", "persistence", "run_manager", "store_reader"}});
  page.histogram({"mcp_command_duration_seconds", "How long the commands of runs took."},
                 readings.timings[Timing::command]);
  page.histogram(
      {"mcp_tool_call_duration_seconds", "How long tool calls took to be answered.", "tool", tools},
      readings.timings[Timing::tool_call]);
}

}  // namespace

bool serve_metrics(Exchange& exchange, const Methods& methods, actors::Service& service) {
  if (exchange.path() != "/metrics") return false;
  if (!require_get(exchange)) return true;
  Exposition page;
  // When the store fails, the other measures matter most.
  if (const auto census = ask(service, actors::TakeCensus{}, exchange.connection())) {
    add_census(page, *census);
  } else {
    log::warning("census_failed", {{"error", census.error().message}});
  }
  add_readings(page, metrics::read(), methods.tool_names());
  add_process(page);
  exchange.send(200, "text/plain; version=0.0.4; charset=utf-8", std::move(page.text));
  return true;
}

}  // namespace sandbox::protocol::http

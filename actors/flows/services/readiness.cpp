#include "actors/flows/services/readiness.hpp"

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/ids.hpp"
#include "project/results/collector.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {
namespace {

/// Within the time that a call may wait.
constexpr auto kUsualPatience = 45s;
/// A service may open its ports one by one, or never open one that it names.
constexpr auto kPortPatience = 3s;

using Ports = std::vector<std::uint16_t>;

struct Probe {
  Ports ports;
  /// It has opened a port, unless it has a check and names none, and its check has succeeded.
  bool answers = false;
  std::int64_t oom_kills = 0;
};

bool names_port(const SideService& service, std::uint16_t port) {
  return std::ranges::count(service.ports, port, &SideService::Port::target) > 0;
}

Probe probe_service(const SideService& service, const std::vector<SideService>& all, Guest& guest) {
  Probe probe{.ports = guest.list_ports(service.job_id), .oom_kills = guest.count_oom_kills()};
  // The sockets of a program that has changed its own user cannot be seen.
  for (const auto port : probe.ports.empty() ? guest.list_ports("") : Ports()) {
    const auto has_it = [port](const SideService& it) { return names_port(it, port); };
    if (has_it(service) && std::ranges::count_if(all, has_it) == 1) probe.ports.push_back(port);
  }
  const auto& check = service.ready.value();
  // While a database runs its init scripts, it answers a check on its socket, and opens no port.
  if (probe.ports.empty() && (check.empty() || !service.ports.empty())) return probe;
  probe.answers = check.empty() || project::collect_output({.id = new_id(kJobPrefix),
                                                            .argv = check,
                                                            .workdir = service.workdir,
                                                            .user = service.container.value().user,
                                                            .launch = {.environment = service.variables}},
                                                           guest, kMiB, [](std::string_view /*output*/) {});
  return probe;
}

Task<Probe> probe(Actor& self, const Experiment& experiment, const SideService& service) {
  const auto look = [service, all = experiment.services](Guest& guest) {
    return probe_service(service, all, guest);
  };
  return in_container(self, ref_to(experiment, service), look, IfStopped::fail);
}

std::string end_of_log(const Job& job) {
  constexpr std::size_t kBytesOfEach = 600;
  std::string log;
  for (const auto* output : {&job.out, &job.err}) {
    const auto text = output->excerpt(8 * kBytesOfEach).text;
    auto end = trim(utf8_tail(text, kBytesOfEach));
    if (text.size() > kBytesOfEach) end.remove_prefix(end.find('\n') + 1);
    if (!end.empty()) log.append("\n").append(end);
  }
  return log.empty() ? "Its log is empty." : fmt::format("Its log, which {} has, ends:{}\n", job.id, log);
}

std::string out_of_memory(const Experiment& experiment) {
  return fmt::format("ran out of memory ({}); a higher memory_limit gives it more",
                     format_byte_size(experiment.limits.memory_bytes));
}

std::string explain_end(const SideService& service, const Job& job, const Experiment& experiment) {
  const auto cause = job.oom_killed                       ? out_of_memory(experiment)
                     : job.exit_code                      ? fmt::format("exited with {}", *job.exit_code)
                     : job.status == JobStatus::cancelled ? "was cancelled"
                                                          : "has ended: " + job.error.value_or("");
  return fmt::format("The service {} {}{} {}", service.name, cause, cause.ends_with('.') ? "" : ".",
                     end_of_log(job));
}

std::string explain_wait(const SideService& service, const Probe& last) {
  const auto& check = service.ready.value();
  return last.ports.empty() && (check.empty() || !service.ports.empty())
             ? "it listens on no port"
             : "its check fails: " + printable(abbreviate(quote_command(check), 200));
}

}  // namespace

Task<> await_service(Actor& self, const Experiment& experiment, SideService& service, const Caller& caller) {
  caller.report("Waiting for the service " + service.name);
  const auto patience =
      std::chrono::seconds(service.start_seconds) +
      (experiment.has_chosen_timeout ? std::chrono::seconds(experiment.limits.timeout_seconds)
                                     : kUsualPatience);
  const auto began = self.now();
  auto answers_since = Instant::max();
  for (auto pause = 20ms;; pause = std::min(2 * pause, 200ms)) {
    const auto found = co_await result_of(probe(self, experiment, service));
    const auto job = co_await self.read_store(store::load_job, service.job_id);
    if (job.finished() || (!found && is_container_gone(found.error()))) {
      service.status = ServiceStatus::ended;
      // Such as one that sets another up.
      if (job.exit_code == 0 && service.ports.empty()) co_return;
      service.failure = job.finished()
                            ? explain_end(service, job, experiment)
                            : fmt::format("The service {} {}.", service.name, fate_of_service(found.error()));
      co_return;
    }
    const auto last = found.value_or(Probe{});
    if (last.answers) answers_since = std::min(answers_since, self.now());
    const auto is_open = [&](const SideService::Port& port) {
      return std::ranges::count(last.ports, port.target) > 0;
    };
    service.open_ports = last.ports;
    if (last.answers && (!service.ready.value().empty() || std::ranges::all_of(service.ports, is_open) ||
                         self.now() - answers_since > kPortPatience)) {
      service.status = ServiceStatus::ready;
      co_return;
    }
    if (self.now() - began > patience || caller.cancellation.stop_requested()) {
      service.status = ServiceStatus::not_ready;
      service.failure =
          fmt::format("The service {} is not ready after {} s, since {}. {}", service.name, patience.count(),
                      last.oom_kills > 0 ? "it " + out_of_memory(experiment) : explain_wait(service, last),
                      end_of_log(job));
      co_return;
    }
    co_await self.sleep(pause);
  }
}

Task<Strings> find_service_faults(Actor& self, const Experiment& experiment) {
  Strings faults;
  for (const auto& service : experiment.services) {
    if (service.job_id.empty()) {
      if (!service.failure.empty()) faults.push_back(service.failure);
      continue;
    }
    const auto found = co_await result_of(probe(self, experiment, service));
    // Its client notices its end before its job has stored that.
    if (!found || !found->answers) co_await self.sleep(100ms);
    const auto job = co_await self.read_store(store::load_job, service.job_id);
    if (job.finished()) {
      if (job.exit_code != 0 || !service.ports.empty())
        faults.push_back(explain_end(service, job, experiment));
    } else if (!found) {
      faults.push_back(fmt::format("The service {} {}. {}", service.name,
                                   is_container_gone(found.error())
                                       ? fate_of_service(found.error())
                                       : "has stopped, and starts with the next call",
                                   end_of_log(job)));
    } else if (found->oom_kills > 0) {
      faults.push_back(fmt::format("A process of the service {} {}. {}", service.name,
                                   out_of_memory(experiment), end_of_log(job)));
    } else if (!found->answers) {
      faults.push_back(fmt::format("The service {} is not ready, since {}. {}", service.name,
                                   explain_wait(service, *found), end_of_log(job)));
    }
  }
  co_return faults;
}

}  // namespace sandbox::actors

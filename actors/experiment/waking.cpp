#include "actors/experiment/waking.hpp"

#include <fmt/format.h>

#include "store/experiments.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;

/// Calls in quick succession share one note, so that they cost neither a write nor a round trip.
bool is_use_noted(const Experiment& experiment, const Settings& settings) {
  std::chrono::milliseconds slack = 1min;
  for (const auto limit : {experiment.idle_limit, settings.expire_after}) {
    if (limit > 0ms) slack = std::min(slack, limit / 100);
  }
  const auto now = current_time();
  return !experiment.is_stopped(now) && std::chrono::abs(now - experiment.used_at) < slack;
}

/// `tries` is how often to make sure that the guest is not stopping at this very moment.
void connect(Actor& self, const Experiment& experiment, int tries, const Reply<Notice>& reply) {
  self.ask(self.runtime().docker_client(), Connect{experiment})
      .then(reply, [=, &self](Connection connection) {
        if (const auto& cause = connection.restarted_after) {
          return reply(Notice(restart_notice(experiment, *cause, self.settings())));
        }
        if (tries == 0) return reply(Notice());
        self.offload([guest = connection.guest] { guest->stay_awake(); })
            .always([=, &self](Result<Done> awake) {
              if (awake) return reply(Notice());
              tries > 1 ? connect(self, experiment, tries - 1, reply) : reply.fail(awake.error());
            });
      });
}

Pending<Notice> wake_sandbox(Actor& self, const Experiment& experiment) {
  return {self, [&self, experiment](Reply<Notice> reply) {
            if (is_use_noted(experiment, self.settings())) return connect(self, experiment, 0, reply);
            const auto take_slot =
                [id = experiment.id,
                 capacity = self.settings().max_concurrent_experiments](store::Database& database) {
                  if (store::load_experiment(database, id).is_stopped(current_time())) {
                    store::check_capacity(database, capacity);
                  }
                  store::note_use(database, id);
                };
            self.write_store(take_slot).always([&self, experiment, reply](Result<Done> noted) {
              // A full disk must not keep anyone from reading their work.
              if (noted || noted.error().code == ErrorCode::storage_error) {
                return connect(self, experiment, 2, reply);
              }
              noted.error().message.insert(0, "This sandbox has stopped, and needs a slot to start again. ");
              reply.fail(noted.error());
            });
          }};
}

}  // namespace

Pending<Notice> enter_sandbox(Actor& self, const Experiment& experiment, JobQueue& jobs) {
  return {self, [&self, &jobs, experiment](Reply<Notice> reply) {
            if (!experiment.has_live_sandbox()) return reply(Notice());
            wake_sandbox(self, experiment).then(reply, [&jobs, experiment, reply](Notice notice) {
              if (!experiment.entrypoint_job) return reply(notice);
              jobs.follow_entrypoint(experiment).then(reply, [=](Done /*following*/) { reply(notice); });
            });
          }};
}

std::string restart_notice(const Experiment& experiment, const std::string& cause, const Settings& settings) {
  auto notice = fmt::format(
      "The sandbox had to be started again because {}: {}.", cause,
      settings.backend.restart_keeps_all_files
          ? "its files are intact, but all processes are gone"
          : "its workspace is intact, but all processes and what was installed elsewhere are gone");
  if (experiment.entrypoint_job) {
    notice += fmt::format(
        " Its entrypoint starts anew unless it was seen to end: get_job_result with job_id {} and "
        "wait_for tells when it is ready.",
        *experiment.entrypoint_job);
  }
  return notice;
}

}  // namespace sandbox::actors

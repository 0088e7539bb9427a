#include "actors/experiment/exchanges.hpp"

#include "actors/flows/in_sandbox.hpp"
#include "store/tables/jobs.hpp"

namespace sandbox::actors {

JobInput admit_input(const Job& job, const JobInput& input) {
  if (job.kind != JobKind::interactive) throw takes_no_input(job);
  auto planned = plan_input(input);
  if (planned.empty() || job.status != JobStatus::pending) return planned;
  throw Error(
      ErrorCode::experiment_busy,
      job.id + " is waiting for a free slot, so nothing was typed. Wait for other jobs, or cancel one.");
}

Task<std::optional<Error>> type_into(Actor& self, const Experiment& experiment, const Job& job,
                                     JobInput input) {
  const auto type = [id = job.id, input](Guest& guest) { guest.type(id, input); };
  const auto typed = co_await result_of(in_container(self, ref_to(experiment, job), type, IfStopped::fail));
  if (!typed) co_return typed.error();
  co_await self.write_store(store::add_job_input, job.id, std::move(input));
  co_return std::nullopt;
}

Waiter await_answer(const Job& job, QueryJob query, Reply<Job> reply, Instant now) {
  constexpr std::chrono::milliseconds kSilence = 2s;
  query.input = {};
  query.output.offset = job.exchanged_bytes;
  const auto pause = job.out.total_bytes > job.exchanged_bytes ? kQuiet : kSilence;
  const auto quiet_at = query.output.wait_for ? Instant::max() : now + pause;
  return {std::move(query), std::move(reply), quiet_at};
}

void note_exchanges(const std::vector<Waiter>& readers, Job& job) {
  const auto takes_output = [](const Waiter& it) { return it.is_exchange() && it.reply.is_wanted(); };
  if (std::ranges::any_of(readers, takes_output)) job.exchanged_bytes = job.out.total_bytes;
}

}  // namespace sandbox::actors

#pragma once

#include "actors/experiment/waiter.hpp"
#include "actors/framework/actor.hpp"

// An exchange types into an interactive job, and waits for what the job answers.
namespace sandbox::actors {

/// An exchange ends this long after the last output.
inline constexpr auto kQuiet = std::chrono::milliseconds(500);

/// What to type. Throws if the job can take none of it.
JobInput admit_input(const Job& job, const JobInput& input);

/// Types into a running job, and stores that for replays. Gives the failure to type.
Task<std::optional<Error>> type_into(Actor& self, const Experiment& experiment, const Job& job,
                                     JobInput input);

/// For an exchange whose input has been typed.
Waiter await_answer(const Job& job, QueryJob query, Reply<Job> reply, Instant now);

/// Marks the job's output as shown, if one of `readers` is an exchange.
void note_exchanges(const std::vector<Waiter>& readers, Job& job);

}  // namespace sandbox::actors

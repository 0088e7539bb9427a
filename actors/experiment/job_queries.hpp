#pragma once

#include "actors/experiment/job_queue.hpp"
#include "actors/experiment/turns.hpp"

namespace sandbox::actors {

/// Finds whoever can answer a question about one of an experiment's jobs: its actor here, the store, or
/// another server by way of the store.
class JobQueries {
 public:
  JobQueries(Actor& self, Turns& turns, JobQueue& jobs) : self_(self), turns_(turns), jobs_(jobs) {}

  void answer(QueryJob query, const Reply<Job>& reply);

 private:
  Pending<Job> load_job(const QueryJob& query);
  void ask_again(const QueryJob& query, const Reply<Job>& reply);
  void follow_entrypoint(const QueryJob& query, const Reply<Job>& reply);
  void watch_foreign_job(const QueryJob& query, const Reply<Job>& reply);

  Actor& self_;
  Turns& turns_;
  JobQueue& jobs_;
};

}  // namespace sandbox::actors

#pragma once

#include "actors/experiment/job_queue.hpp"
#include "actors/experiment/turns.hpp"

namespace sandbox::actors {

/// Finds whoever can answer a question about one of an experiment's jobs: its actor here, the store, or
/// another server by way of the store.
class JobQueries {
 public:
  JobQueries(Actor& self, Turns& turns, JobQueue& jobs) : self_(self), turns_(turns), jobs_(jobs) {}

  Task<> answer(QueryJob query, Reply<Job> reply);

 private:
  // Each gives false if the query is to be tried again after a pause.
  Task<bool> try_to_answer(const QueryJob& query, const Reply<Job>& reply);
  Task<bool> follow_lasting(const QueryJob& query, const Reply<Job>& reply);
  Task<bool> watch_foreign_job(const QueryJob& query, const Reply<Job>& reply);

  Actor& self_;
  Turns& turns_;
  JobQueue& jobs_;
};

}  // namespace sandbox::actors

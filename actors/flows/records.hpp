#pragma once

#include "actors/framework/actor.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"

// The reads and writes that many flows share.
namespace sandbox::actors {

inline Pending<Experiment> load_experiment(Actor& self, const std::string& id) {
  return self.read_store([id](store::Database& database) { return store::load_experiment(database, id); });
}

inline Pending<Job> load_job(Actor& self, const std::string& id) {
  return self.read_store([id](store::Database& database) { return store::load_job(database, id); });
}

/// Has what was committed so far survive a power cut.
inline Pending<Done> flush_store(Actor& self) {
  return self.offload([&state = self.state_directory()] { state.flush({}); });
}

}  // namespace sandbox::actors

#pragma once

#include "actors/experiment/turns.hpp"

namespace sandbox::actors {

/// An experiment's unfinished jobs, of which only so many run at once. The experiment is RUNNING from the
/// first one's arrival to the last one's end, and each of those moves shares a transaction with its job.
class JobQueue {
 public:
  enum class Start { anew, if_need_be };

  JobQueue(Actor& self, Turns& turns) : self_(self), turns_(turns) {}

  /// Stores the job, and only then lets it run. It keeps `lock` until it has ended.
  Task<std::pair<JobAddress, Job>> submit(const Experiment& experiment, const Job& job,
                                          std::shared_ptr<store::ExperimentLock> lock,
                                          const JobTap& tap = {});

  /// Has an actor follow each lasting job that has not ended. That starts it unless it is running. It takes
  /// no slot and no lock, and never moves the experiment.
  /// After a start `anew`, it waits for those that are servers to listen again.
  Task<> follow_lasting(const Experiment& experiment, Start start);
  /// The same for one. Only this starts a service's.
  JobAddress follow(const Experiment& experiment, Job job);

  /// Null unless the job is one of these.
  const JobAddress* find(const std::string& job_id) const;
  bool empty() const { return jobs_.empty(); }
  /// These two leave the lasting jobs out.
  std::int64_t count_in_line() const;
  void end_running(const std::string& error) const;

  Task<> ended(Job job, bool has_actor = true);
  Task<> crashed(std::string job_id);

  /// Yields how many were cancelled, once all have ended. The lasting jobs are left to end with the sandbox.
  Task<std::int64_t> cancel_all();

 private:
  struct Entry {
    JobAddress address;
    std::shared_ptr<store::ExperimentLock> lock;
    bool takes_slot = true;
  };

  void start_waiting_jobs();

  Actor& self_;
  Turns& turns_;
  std::map<std::string, Entry> jobs_;
  std::deque<std::string> waiting_;
};

}  // namespace sandbox::actors

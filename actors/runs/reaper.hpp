#pragma once

#include <set>

#include "actors/runs/named_sandboxes.hpp"

namespace sandbox::actors {

/// Again and again: deletes the sandboxes that have expired, fails the runs of servers that have died, and
/// removes old runs with their artifacts.
class Reaper {
 public:
  Reaper(Actor& self, NamedSandboxes& sandboxes) : self_(self), sandboxes_(sandboxes) {}

  /// The runs that this server has on record so far have lost their actors.
  Task<> run();
  Task<> remove_old_runs();

 private:
  Task<> make_round();
  Task<> settle_abandoned(std::string run_id, std::string experiment_id);
  Task<> expire(std::string identifier);
  Task<> expire_by_label();
  /// Gives whether there were any.
  Task<bool> remove_some_runs();

  Actor& self_;
  NamedSandboxes& sandboxes_;
  /// A slow engine must not pile the rounds up.
  std::set<std::string> expiring_;
  bool is_listing_ = false;
  bool is_removing_ = false;
};

/// For a run that nobody carries out any more.
void record_failed_run(Database& database, const std::string& run_id, const std::string& error);

}  // namespace sandbox::actors

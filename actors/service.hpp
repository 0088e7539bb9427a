#pragma once

#include <memory>
#include <variant>

#include "actors/context.hpp"
#include "actors/requests.hpp"
#include "core/reply.hpp"

namespace sandbox::actors {

class Runtime;

/// The actors, as the rest of the program sees them.
class Service {
 public:
  /// Starts them, and sweeps up what dead servers left behind.
  explicit Service(const Context& context);
  ~Service();

  /// Never blocks. `receiver` is called exactly once, on any thread, and must not block either.
  /// Calls on one experiment take effect in the order they were made.
  template <class Request>
  void call(Request request, typename Reply<typename Request::Response>::Receiver receiver,
            Caller caller = {}) {
    if (!caller.deadline) caller.deadline = deadline();
    dispatch(Call<Request>{std::move(request),
                           Reply<typename Request::Response>(std::move(receiver), std::move(caller))});
  }

  Runtime& runtime() { return *runtime_; }

 private:
  template <class Request>
  struct Call {
    Request request;
    Reply<typename Request::Response> reply;
  };
  template <class... Requests>
  using OneOf = std::variant<Call<Requests>...>;
  using AnyCall =
      OneOf<CreateExperiment, Execute, RunTests, QueryJob, ReadFile, WriteFile, InspectChanges, ReadPatch,
            CollectArtifacts, GetReport, Destroy, Compare, CheckRuntime, ListExperiments, ReadHistory,
            ReadJobs, ReadArtifacts, DescribeActors, RunSandbox, DeleteSandbox, RestartSandbox, ReadRun,
            ReadRunEvents, ListRuns, FindArtifacts, TakeCensus, ReadVersions, EditFile, SyncProject,
            ApplyChanges, UndoApply, SettleApplies, ReadChanges, OpenSandbox, Prune, MatchIds, ListReports,
            ReplayExperiment, TakeSnapshot, Fork, RemoveSnapshot, ListSnapshots, ReadNetwork>;

  std::optional<std::chrono::steady_clock::time_point> deadline() const;
  void dispatch(AnyCall call);

  std::unique_ptr<Runtime> runtime_;
};

}  // namespace sandbox::actors

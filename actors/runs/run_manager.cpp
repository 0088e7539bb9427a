#include <fmt/format.h>

#include "actors/framework/spawn.hpp"
#include "actors/runs/reaper.hpp"
#include "store/tables/runs.hpp"

namespace sandbox::actors {
namespace {

constexpr std::size_t kMaxRunsPerIdentifier = 256;
constexpr std::size_t kMaxRuns = 4096;
/// Then the reader gets an empty answer, on which it can keep its connection alive.
constexpr auto kEventPatience = 10s;
/// For a run of another server, of which only the store tells.
constexpr auto kForeignPause = 250ms;

class RunManager : public Actor {
 public:
  using Address = RunManagerAddress;

  Task<> handle(RunSandbox request, Reply<SubmittedRun> reply) {
    auto plan = plan_run(request, settings());
    check_capacity(request.identifier);
    for (const auto& warning : plan.warnings) reply.caller().warn(warning);
    const auto ttl = plan.ttl;
    const auto id = plan.run.id;
    // The store takes this before anything that the run's actor writes, and lines locking runs up by it.
    launch(write_store(store::add_run, plan.run, state_directory().writer_id(), plan.takes_lock), reply);

    const auto run = spawn_run(*this, std::move(plan));
    live_.emplace(id, LiveRun{.address = run, .identifier = request.identifier});
    send(run, AttendRun{}, reply);
    send(run, SandboxFound{co_await result_of(
                  sandboxes_.use(request.identifier, ttl, IfAbsent::create, reply.caller()))});
  }

  Task<Experiment> handle(RenewSandbox request) {
    return sandboxes_.use(request.identifier, request.ttl, IfAbsent::fail);
  }

  Task<DeletedSandbox> handle(DeleteSandbox request, Reply<DeletedSandbox> reply) {
    check_loose_identifier(request.identifier);
    const auto deadline =
        at_deadline(reply.caller(), [&] { reply(DeletedSandbox{request.identifier, false}); });
    co_await sandboxes_.remove(request.identifier);
    co_return {request.identifier};
  }

  Task<Experiment> handle(RestartSandbox request, Reply<Experiment> reply) {
    check_loose_identifier(request.identifier);
    const auto ttl = choose_ttl(request.ttl_seconds, settings());
    const auto planned = plan_named_sandbox(request.identifier, ttl, settings()).experiment;
    const auto deadline = at_deadline(reply.caller(), [&] { reply(planned); });
    co_return co_await sandboxes_.restart(request.identifier, ttl, reply.caller());
  }

  void handle(ReadRunEvents request, Reply<RunEvents> reply) {
    const auto run = live_.find(request.id);
    if (request.waits && run == live_.end()) return launch(poll_events(request), reply);
    if (!request.waits || run->second.last_event > request.after) return launch(load_events(request), reply);
    run->second.readers.push_back({request, reply, now() + kEventPatience});
    if (!readers_timer_.is_set()) release_overdue_readers();
  }

  Task<> handle(ClaimExtraction request) {
    if (!live_.contains(request.run_id)) co_return;
    auto place = co_await extractions_.pass(*this, live_.at(request.run_id).identifier);
    if (live_.contains(request.run_id)) live_.at(request.run_id).extraction.emplace(std::move(place));
  }

  void handle(RunAdvanced news) {
    const auto run = live_.find(news.run_id);
    if (run == live_.end()) return;
    run->second.last_event = news.last_event;
    release(run->second, [&](const Reader& reader) { return reader.request.after < news.last_event; });
  }

 private:
  struct Reader {
    ReadRunEvents request;
    Reply<RunEvents> reply;
    Instant leaves_at;
  };

  struct LiveRun {
    RunAddress address;
    std::string identifier;
    std::int64_t last_event = 0;
    std::vector<Reader> readers;
    std::optional<Line::Place> extraction;
  };

  void start() override {
    if (context().keeps_house) launch(reaper_.run());
  }

  void check_capacity(const std::string& identifier) const {
    const auto own = static_cast<std::size_t>(
        std::ranges::count_if(live_, [&](const auto& run) { return run.second.identifier == identifier; }));
    if (own < kMaxRunsPerIdentifier && live_.size() < kMaxRuns) return;
    const auto limit = static_cast<std::int64_t>(own < kMaxRunsPerIdentifier ? kMaxRuns : own);
    throw Error(ErrorCode::capacity_exceeded,
                fmt::format("{} runs are unfinished {}. Wait for some to end.", limit,
                            own < kMaxRunsPerIdentifier ? "on this server" : "in this sandbox"),
                {{"live", limit}, {"limit", limit}});
  }

  Pending<RunEvents> load_events(const ReadRunEvents& request) {
    return read_store(store::load_run_events, request.id, request.after);
  }

  Task<RunEvents> poll_events(ReadRunEvents request) {
    for (const auto until = now() + kEventPatience;; co_await sleep(kForeignPause)) {
      auto batch = co_await load_events(request);
      if (batch.is_over || !batch.events.empty() || now() >= until) co_return batch;
    }
  }

  /// Readers that are at the same place share one look at the store.
  void release(LiveRun& run, const std::function<bool(const Reader&)>& is_due) {
    std::map<std::int64_t, std::vector<Reader>> by_place;
    std::erase_if(run.readers, [&](const Reader& reader) {
      const bool goes = is_due(reader);
      if (goes) by_place[reader.request.after].push_back(reader);
      return goes;
    });
    for (auto& [place, readers] : by_place) launch(serve(std::move(readers)));
  }

  Task<> serve(std::vector<Reader> readers) {
    const auto batch = co_await result_of(load_events(readers.front().request));
    for (const auto& reader : readers) reader.reply(batch);
  }

  /// One timer for all, since a busy run's readers come and go too fast to have their own.
  void release_overdue_readers() {
    bool has_readers = false;
    for (auto& [id, run] : live_) {
      release(run, [this](const Reader& reader) { return reader.leaves_at <= now(); });
      has_readers |= !run.readers.empty();
    }
    if (has_readers) readers_timer_ = after(1s, [this] { release_overdue_readers(); });
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    if (auto ended = live_.extract(child.id)) launch(close_run(child.id, std::move(ended.mapped()), crashed));
  }

  Task<> close_run(std::string run_id, LiveRun ended, bool crashed) {
    if (crashed) {
      co_await result_of(
          write_store(record_failed_run, run_id,
                      "The server lost track of this run, and killed it. Its log has the cause."));
    }
    release(ended, [](const Reader& /*any*/) { return true; });
    for (const auto& [id, run] : live_) {
      if (run.identifier == ended.identifier) send(run.address, LineMoved{});
    }
    ended.extraction.reset();
    co_await reaper_.remove_old_runs();
  }

  NamedSandboxes sandboxes_{*this};
  Reaper reaper_{*this, sandboxes_};
  /// By identifier.
  Line extractions_;
  std::map<std::string, LiveRun> live_;
  Timer readers_timer_;
};

}  // namespace

RunManagerAddress spawn_run_manager(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<RunManager>(parent, identity);
}

}  // namespace sandbox::actors

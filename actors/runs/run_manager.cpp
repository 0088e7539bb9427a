#include "actors/runs/run_manager.hpp"

#include <fmt/format.h>

#include "actors/framework/spawn.hpp"
#include "actors/runs/reaper.hpp"
#include "actors/runs/run.hpp"
#include "store/runs.hpp"

namespace sandbox::actors {
namespace {

using namespace std::chrono_literals;
using store::Database;

constexpr std::size_t kMaxRunsPerIdentifier = 256;
constexpr std::size_t kMaxRuns = 4096;
/// Then the reader gets an empty answer, on which it can keep its connection alive.
constexpr auto kEventPatience = 10s;
/// For a run of another server, of which only the store tells.
constexpr auto kForeignPause = 250ms;

class RunManager : public Actor {
 public:
  using Address = RunManagerAddress;

  void handle(RunSandbox request, Reply<SubmittedRun> reply) {
    auto plan = plan_run(request, settings());
    check_capacity(request.identifier);
    for (const auto& warning : plan.warnings) reply.caller().warn(warning);
    const auto ttl = plan.ttl;
    const auto id = plan.run.id;
    // The store takes this before anything that the run's actor writes, and lines locking runs up by it.
    write_store([run = plan.run, owner = state_directory().writer_id(),
                 takes_lock = plan.takes_lock](Database& database) {
      store::add_run(database, run, owner, takes_lock);
    }).then(reply, [](Done /*stored*/) {});

    const auto run = spawn_run(*this, std::move(plan));
    live_[id] = {.address = run, .identifier = request.identifier};
    send(run, AttendRun{}, reply);
    sandboxes_.use(request.identifier, ttl, IfAbsent::create)
        .on_behalf_of(reply.caller())
        .always([run](Result<Experiment> found) { send(run, SandboxFound{std::move(found)}); });
  }

  void handle(RenewSandbox request, Reply<Experiment> reply) {
    sandboxes_.use(request.identifier, request.ttl, IfAbsent::fail).answer(reply);
  }

  void handle(DeleteSandbox request, Reply<DeletedSandbox> reply) {
    check_loose_identifier(request.identifier);
    answer_by_deadline(reply, {request.identifier, false});
    sandboxes_.remove(request.identifier).then(reply, [=](Done /*removed*/) {
      reply(DeletedSandbox{request.identifier});
    });
  }

  void handle(RestartSandbox request, Reply<Experiment> reply) {
    check_loose_identifier(request.identifier);
    const auto ttl = choose_ttl(request.ttl_seconds, settings());
    answer_by_deadline(reply, plan_named_sandbox(request.identifier, ttl, settings()).experiment);
    sandboxes_.restart(request.identifier, ttl).on_behalf_of(reply.caller()).answer(reply);
  }

  void handle(ReadRunEvents request, Reply<RunEvents> reply) {
    const auto run = live_.find(request.id);
    if (!request.waits) return load_events(request).answer(reply);
    if (run == live_.end()) return poll_events(request, now() + kEventPatience, reply);
    if (run->second.last_event > request.after) return load_events(request).answer(reply);
    run->second.readers.push_back({request, reply, now() + kEventPatience});
    if (!std::exchange(is_timing_readers_, true)) after(1s, [this] { release_overdue_readers(); });
  }

  void handle(ClaimExtraction request, Reply<Done> reply) {
    const auto run = live_.find(request.run_id);
    if (run == live_.end()) return;
    auto& line = extractions_[run->second.identifier];
    line.emplace_back(request.run_id, reply);
    line.front().second(Done{});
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
  };

  void start() override {
    if (runtime().context().keeps_house) reaper_.start();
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

  template <class T>
  void answer_by_deadline(const Reply<T>& reply, T so_far) {
    if (const auto deadline = reply.caller().deadline) at(*deadline, [reply, so_far] { reply(so_far); });
  }

  Pending<RunEvents> load_events(const ReadRunEvents& request) {
    return read_store([request](Database& database) {
      return store::load_run_events(database, request.id, request.after);
    });
  }

  void poll_events(const ReadRunEvents& request, Instant until, const Reply<RunEvents>& reply) {
    load_events(request).then(reply, [=, this](RunEvents batch) {
      if (batch.is_over || !batch.events.empty() || now() >= until) return reply(std::move(batch));
      after(kForeignPause, [=, this] { poll_events(request, until, reply); });
    });
  }

  /// Readers that are at the same place share one look at the store.
  void release(LiveRun& run, const std::function<bool(const Reader&)>& is_due) {
    std::map<std::int64_t, std::vector<Reader>> by_place;
    std::erase_if(run.readers, [&](const Reader& reader) {
      const bool goes = is_due(reader);
      if (goes) by_place[reader.request.after].push_back(reader);
      return goes;
    });
    for (const auto& entry : by_place) {
      load_events(entry.second.front().request)
          .always([readers = entry.second](const Result<RunEvents>& batch) {
            for (const auto& reader : readers) reader.reply(batch);
          });
    }
  }

  /// One timer for all, since a busy run's readers come and go too fast to have their own.
  void release_overdue_readers() {
    is_timing_readers_ = false;
    for (auto& [id, run] : live_) {
      release(run, [this](const Reader& reader) { return reader.leaves_at <= now(); });
      is_timing_readers_ |= !run.readers.empty();
    }
    if (is_timing_readers_) after(1s, [this] { release_overdue_readers(); });
  }

  void child_ended(const ActorIdentity& child, bool crashed) override {
    auto ended = live_.extract(child.id);
    if (!ended) return;
    if (crashed) {
      fail_run(*this, child.id, "The server lost track of this run, and killed it. Its log has the cause.")
          .answer(Reply<Done>::ignored());
    }
    release(ended.mapped(), [](const Reader& /*any*/) { return true; });
    for (const auto& [id, run] : live_) {
      if (run.identifier == ended.mapped().identifier) send(run.address, LineMoved{});
    }
    auto& line = extractions_[ended.mapped().identifier];
    std::erase_if(line, [&](const auto& claim) { return claim.first == child.id; });
    line.empty() ? static_cast<void>(extractions_.erase(ended.mapped().identifier))
                 : line.front().second(Done{});
    reaper_.remove_old_runs();
  }

  NamedSandboxes sandboxes_{*this};
  Reaper reaper_{*this, sandboxes_};
  std::map<std::string, LiveRun> live_;
  /// By identifier: run ids, the first of which has been answered.
  std::map<std::string, std::deque<std::pair<std::string, Reply<Done>>>> extractions_;
  bool is_timing_readers_ = false;
};

}  // namespace

RunManagerAddress spawn_run_manager(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<RunManager>(parent, identity);
}

}  // namespace sandbox::actors

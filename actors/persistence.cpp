#include "actors/persistence.hpp"

#include "actors/framework/spawn.hpp"
#include "core/memory.hpp"
#include "store/schema.hpp"

namespace sandbox::actors {
namespace {

constexpr std::chrono::seconds kQuietBeforeRest{2};

class Persistence : public Actor {
 public:
  using Address = PersistenceAddress;
  static constexpr bool kBlocks = true;

  void handle(Transact request, Reply<Done> reply) {
    auto& database = runtime().context().database;
    const auto work = [&] {
      store::check_format(database);
      request.work(database);
    };
    settle(reply, [&] { database.transaction(request.access, work); });
    const bool was_resting = !rests_at_;
    rests_at_ = now() + kQuietBeforeRest;
    if (was_resting) rest_when_quiet();
  }

 private:
  /// All work passes through the store, so this is where a lull shows: the time to give memory back.
  void rest_when_quiet() {
    if (now() < *rests_at_) {
      at(*rests_at_, [this] { rest_when_quiet(); });
      return;
    }
    rests_at_.reset();
    if (resident_bytes() < held_at_rest_ + kMiB) return;
    runtime().context().database.drop_cache();
    trim_heap();
    held_at_rest_ = resident_bytes();
  }

  std::optional<Instant> rests_at_;
  std::int64_t held_at_rest_ = 0;
};

}  // namespace

PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<Persistence>(parent, identity);
}

}  // namespace sandbox::actors

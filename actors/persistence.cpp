#include "actors/framework/spawn.hpp"
#include "core/os/memory.hpp"
#include "store/schema.hpp"
#include "store/tables/baseline_cache.hpp"

namespace sandbox::actors {
namespace {

constexpr std::chrono::seconds kQuietBeforeRest{2};
/// Longer than an agent thinks.
constexpr std::chrono::minutes kQuietBeforeForgetting{5};

class Persistence : public Actor {
 public:
  using Address = PersistenceAddress;
  static constexpr bool kBlocks = true;

  explicit Persistence(store::Access access) : access_(access) {}

  void handle(Transact request, Reply<Done> reply) {
    settle(reply, [&] {
      database().transaction(access_, [&] {
        store::check_format(database());
        request.work(database());
      });
    });
    if (!std::exchange(rests_at_, now() + kQuietBeforeRest)) launch(rest_when_quiet());
  }

 private:
  Database& database() {
    if (access_ == store::Access::write) return context().database;
    return own_connection_ ? *own_connection_ : own_connection_.emplace(state_directory().database_path());
  }

  /// All work passes through the store, so this is where a lull shows: the time to give memory back.
  Task<> rest_when_quiet() {
    while (now() < *rests_at_) co_await sleep_until(*rests_at_);
    rests_at_.reset();
    if (access_ == store::Access::read) {
      forgetting_ = after(kQuietBeforeForgetting, [] {
        store::drop_cached_baselines();
        trim_heap();
      });
    }
    if (resident_bytes() < held_at_rest_ + kMiB) co_return;
    database().drop_cache();
    trim_heap();
    held_at_rest_ = resident_bytes();
  }

  store::Access access_;
  std::optional<Database> own_connection_;
  std::optional<Instant> rests_at_;
  Timer forgetting_;
  std::int64_t held_at_rest_ = 0;
};

}  // namespace

PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity, store::Access access) {
  return spawn_child<Persistence>(parent, identity, access);
}

}  // namespace sandbox::actors

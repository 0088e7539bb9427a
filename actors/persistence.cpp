#include "actors/persistence.hpp"

#include "actors/spawn.hpp"

namespace sandbox::actors {
namespace {

class Persistence : public Actor {
 public:
  using Address = PersistenceAddress;
  static constexpr bool kBlocks = true;

  void handle(Transact request, Reply<Done> reply) {
    auto& database = runtime().context().database;
    settle(reply, [&] { database.transaction(request.access, [&] { request.work(database); }); });
  }
};

}  // namespace

PersistenceAddress spawn_persistence(Actor& parent, const ActorIdentity& identity) {
  return spawn_child<Persistence>(parent, identity);
}

}  // namespace sandbox::actors

#include "actors/tasks/stored_contents.hpp"

#include "store/trees.hpp"

namespace sandbox::actors {

Pending<ContentsLease> lease_contents(Actor& self) {
  return self.offload([&state = self.state_directory()] { return state.lease_contents(); });
}

Pending<std::int64_t> remove_unused_contents(Actor& self) {
  return {self, [&self](Reply<std::int64_t> reply) {
            const auto lock = self.state_directory().try_lock_contents();
            if (!lock) return reply(0);
            self.read_store(store::load_used_contents).then(reply, [&self, lock, reply](const auto& is_used) {
              self.offload([lock, is_used, &state = self.state_directory()] {
                    return state.remove_contents(std::not_fn(is_used));
                  })
                  .answer(reply);
            });
          }};
}

}  // namespace sandbox::actors

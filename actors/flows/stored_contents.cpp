#include "actors/flows/stored_contents.hpp"

#include "store/tables/trees.hpp"

namespace sandbox::actors {

Pending<ContentsLease> lease_contents(Actor& self) {
  return self.offload([&state = self.state_directory()] { return state.lease_contents(); });
}

Task<std::int64_t> remove_unused_contents(Actor& self) {
  const auto lock = self.state_directory().try_lock_contents();
  if (!lock) co_return 0;
  const auto is_used = co_await self.read_store(store::load_used_contents);
  co_return co_await self.offload([lock, is_used, &state = self.state_directory()] {
    return state.remove_contents(std::not_fn(is_used));
  });
}

Pending<Done> flush_store(Actor& self) {
  return self.offload([&state = self.state_directory()] { state.flush({}); });
}

}  // namespace sandbox::actors

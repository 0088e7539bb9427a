#include "actors/flows/images.hpp"

#include "actors/flows/origin.hpp"

namespace sandbox::actors {

Task<> ensure_image(Actor& self, const Experiment& experiment, std::string name, const Caller& caller) {
  auto [image, reply] = self.expect<Done>({.on_progress = caller.on_progress});
  const std::stop_callback on_cancel(caller.cancellation,
                                     [&] { reply.fail(destroyed_meanwhile(experiment.id)); });
  send(self.runtime().docker_client(), EnsureImage{std::move(name)},
       Reply<Done>(Reply<Done>::Receiver(reply), reply.caller()));
  co_await image;
}

}  // namespace sandbox::actors

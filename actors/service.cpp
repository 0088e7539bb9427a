#include "actors/service.hpp"

#include "actors/registry.hpp"
#include "actors/tasks/queries.hpp"

namespace sandbox::actors {
namespace {

template <Request R>
void deliver(const RegistryAddress& registry, R request, ReplyTo<R> reply) {
  if constexpr (std::same_as<R, CreateExperiment>) {
    send(registry, std::move(request), std::move(reply));
  } else if constexpr (!Queries::kHas<R>) {
    route(registry, std::move(request), std::move(reply));
  } else {
    send(registry, StartTask{"query", [request, reply](Actor& self) {
                               attempt(reply, [&] { perform(self, request, reply); });
                             }});
  }
}

}  // namespace

Service::Service(const Context& context) : runtime_(std::make_unique<Runtime>(context)) {
  runtime_->publish(spawn_registry(*runtime_));
}

Service::~Service() { Runtime::kill(runtime_->registry()); }

std::optional<Instant> Service::deadline() const {
  const std::chrono::seconds wait(runtime_->context().settings.max_wait_seconds);
  return wait.count() == 0 ? std::nullopt : std::optional(runtime_->now() + wait);
}

void Service::dispatch(AnyCall call) {
  std::visit(
      [this](auto& one) { deliver(runtime_->registry(), std::move(one.request), std::move(one.reply)); },
      call);
}

}  // namespace sandbox::actors

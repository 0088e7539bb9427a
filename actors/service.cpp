#include "actors/service.hpp"

#include "actors/flows/queries.hpp"

namespace sandbox::actors {
namespace {

template <Request R>
void deliver(const RegistryAddress& registry, R request, ReplyTo<R> reply) {
  if constexpr (std::same_as<R, CreateExperiment>) {
    send(registry, std::move(request), std::move(reply));
  } else if constexpr (Lookups::kHas<R>) {
    const auto look_up = [request, reply](Actor& self) {
      self.launch(self.read_store([request](Database& database) { return request.look_up(database); }),
                  reply);
    };
    send(registry, StartChild{"query", look_up});
  } else if constexpr (Queries::kHas<R>) {
    const auto run = [request, reply](Actor& self) {
      self.launch(perform(self, request, reply.caller()), reply);
    };
    send(registry, StartChild{"query", run});
  } else {
    route(registry, std::move(request), std::move(reply));
  }
}

}  // namespace

Service::Service(const Context& context) : runtime_(std::make_unique<Runtime>(context)) {
  runtime_->publish(spawn_registry(*runtime_));
}

Service::~Service() { Runtime::kill(runtime_->registry()); }

std::function<void(std::function<void()>)> Service::poster() const { return runtime_->poster(); }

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

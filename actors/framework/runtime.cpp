#include "actors/framework/runtime.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_registry.hpp>
#include <caf/event_based_actor.hpp>

#include "core/base/log.hpp"

namespace sandbox::actors {
namespace {

constexpr auto kRegistryKey = caf::atom("registry");
constexpr auto kPersistenceKey = caf::atom("store");
constexpr auto kStoreReaderKey = caf::atom("reader");
constexpr auto kDockerClientKey = caf::atom("docker");
constexpr std::size_t kStandingWorkers = 2;

template <class Address>
void replace(caf::actor_system& system, caf::atom_value name, const Address& address) {
  system.registry().erase(name);
  system.registry().put(name, address);
}

}  // namespace

Runtime::Config::Config(Scheduling scheduling) {
  // Work stealing, the default, polls and so burns processor time while idle.
  set("scheduler.policy", scheduling == Scheduling::manual ? caf::atom("testing") : caf::atom("sharing"));
  // Scheduled actors only pass messages; all heavy work has threads of its own. With a second thread, each
  // message would wake one, which takes longer than handling it.
  set("scheduler.max-threads", 1);
  set("scheduler.max-throughput", 8);
}

Runtime::Runtime(const Context& context) : context_(context), config_(context.scheduling), system_(config_) {
  if (context.scheduling == Scheduling::manual) return;
  using Flag = std::shared_ptr<std::atomic_flag>;
  const auto serve = [](caf::event_based_actor* /*self*/, const Flag& is_busy) {
    return caf::behavior([is_busy](Mail<Work>& mail) {
      try {
        std::exchange(mail.message.run, nullptr)();
      } catch (const std::exception& bug) {
        log::error("unexpected_exception", {{"reason", bug.what()}});
      }
      is_busy->clear();
    });
  };
  while (workers_.size() < kStandingWorkers) {
    const auto is_busy = std::make_shared<std::atomic_flag>();
    workers_.push_back({system_.spawn<caf::detached>(serve, is_busy), is_busy});
  }
  postman_ = system_.spawn<caf::detached>(serve, std::make_shared<std::atomic_flag>());
}

std::function<void(std::function<void()>)> Runtime::poster() const {
  return [postman = postman_](std::function<void()> work) {
    postman ? send(postman, Work{std::move(work)}) : work();
  };
}

Instant Runtime::now() { return system_.clock().now(); }

RegistryAddress Runtime::registry() { return system_.registry().get<RegistryAddress>(kRegistryKey); }
PersistenceAddress Runtime::persistence() {
  return system_.registry().get<PersistenceAddress>(kPersistenceKey);
}
PersistenceAddress Runtime::store_reader() {
  return system_.registry().get<PersistenceAddress>(kStoreReaderKey);
}
DockerClientAddress Runtime::docker_client() {
  return system_.registry().get<DockerClientAddress>(kDockerClientKey);
}

// Both its creator and the registry itself publish it, so that neither waits for the other.
void Runtime::publish(const RegistryAddress& address) { system_.registry().put(kRegistryKey, address); }
void Runtime::publish(const PersistenceAddress& address, store::Access access) {
  replace(system_, access == store::Access::read ? kStoreReaderKey : kPersistenceKey, address);
}
void Runtime::publish(const DockerClientAddress& address) { replace(system_, kDockerClientKey, address); }

void Runtime::run_blocking(std::function<void()> work) {
  for (const auto& [address, is_busy] : workers_) {
    if (!is_busy->test_and_set()) return send(address, Work{std::move(work)});
  }
  // Passed, not captured: CAF 0.17 dereferences a null pointer when a function is spawned with no arguments.
  const auto worker = [](caf::event_based_actor* /*self*/, const std::function<void()>& task) { task(); };
  if (context_.scheduling == Scheduling::manual) {
    system_.spawn(worker, std::move(work));
  } else {
    system_.spawn<caf::detached>(worker, std::move(work));
  }
}

void Runtime::kill(const AnyAddress& actor) { caf::anon_send_exit(actor, caf::exit_reason::kill); }

}  // namespace sandbox::actors

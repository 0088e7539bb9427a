#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>

#include "actors/context.hpp"
#include "actors/protocols.hpp"

namespace sandbox::actors {

using Instant = std::chrono::steady_clock::time_point;

/// The actor system, and where its well-known actors are. Safe from any thread.
class Runtime {
 public:
  explicit Runtime(const Context& context);

  const Context& context() const { return context_; }
  caf::actor_system& system() { return system_; }
  Instant now();

  /// Looked up for each message, since a restart changes the address.
  RegistryAddress registry();
  PersistenceAddress persistence();
  PersistenceAddress store_reader();
  DockerClientAddress docker_client();
  void publish(const RegistryAddress& address);
  void publish(const PersistenceAddress& address, store::Access access);
  void publish(const DockerClientAddress& address);

  /// Runs `work` at once, in an actor that has a thread of its own and nothing else to do.
  void run_blocking(std::function<void()> work);

  /// Gives a function that has work run in order, on one thread that serves no request. It may outlive this.
  std::function<void(std::function<void()>)> poster() const;

  /// Ends the actor, which ends its children.
  static void kill(const AnyAddress& actor);

 private:
  struct Config : caf::actor_system_config {
    explicit Config(Scheduling scheduling);
  };

  struct Work {
    std::function<void()> run;
  };

  /// A few stand by, so that a quick call need not wait for a thread to start.
  struct Worker {
    caf::actor address;
    std::shared_ptr<std::atomic_flag> is_busy;
  };

  Context context_;
  Config config_;
  caf::actor_system system_;
  std::vector<Worker> workers_;
  /// None under manual scheduling, where a test must see an answer at the step that gives it.
  caf::actor postman_;
};

}  // namespace sandbox::actors

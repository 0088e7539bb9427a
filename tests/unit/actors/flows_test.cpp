// What the coroutines and the back-end seams promise, seen through the actors that use them.
#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {

using namespace actors;

TEST_CASE_METHOD(ActorFixture, "an experiment owns its containers of other roles until it is destroyed") {
  const auto id = create();
  backend.objects.push_back({.id = "database", .experiment_id = id, .role = "db"});
  backend.objects.push_back({.id = "stray", .experiment_id = id});
  restart_server();
  CHECK(std::ranges::count(backend.objects, "database", &EngineObject::id) == 1);
  CHECK(std::ranges::count(backend.objects, "stray", &EngineObject::id) == 0);

  server->call(Destroy{id}).value();
  CHECK(backend.objects.empty());
}

TEST_CASE_METHOD(ActorFixture, "a back end with no optional part runs commands, and refuses a fork") {
  struct Plain : Backend {
    explicit Plain(Backend& whole) : inner(whole) {}
    Health health() override { return inner.health(); }
    NewSandbox create(const SandboxSpec& spec) override { return inner.create(spec); }
    Connection connect(const SandboxRef& ref, IfStopped if_stopped) override {
      return inner.connect(ref, if_stopped);
    }
    void stop(const SandboxRef& ref) override { inner.stop(ref); }
    std::vector<EngineObject> list(const std::optional<std::string>& id) override { return inner.list(id); }
    void remove(const EngineObject& object) override { inner.remove(object); }
    Backend& inner;
  } plain(backend);
  server.reset();
  FakeServer other(settings, plain);

  const auto id = other.call(CreateExperiment{}).value().experiment.id;
  const auto job = other.call(Execute{{.command = "true"}, id});
  command(id).exit(0);
  other.pass(1min);
  CHECK(job.value().exit_code == 0);
  CHECK(other.call(Fork{id, {"rival"}}).code() == "UNSUPPORTED");
}

TEST_CASE_METHOD(ActorFixture, "a sandbox whose guest is too old to change its network keeps it") {
  const auto id = create();
  CHECK(server->call(SetNetwork{id, "downloads"}).code() == "UNSUPPORTED");
  CHECK(server->call(GetReport{id}).value().experiment.network_mode == NetworkMode::none);
}

TEST_CASE_METHOD(ActorFixture, "reads are answered while the writer is down") {
  const auto id = create();
  for (int crashes = 0; crashes < 4; ++crashes) server->kill("persistence");
  REQUIRE_FALSE(server->actor("persistence"));
  CHECK(status(id) == "READY");
}

TEST_CASE_METHOD(ActorFixture, "an actor that is killed at any step of a call still answers it") {
  const auto steps = GENERATE(range(1U, 30U, 2U));
  const auto id = create();
  const auto written = server->post(WriteFile{id, "a", "text"});
  const auto queued = server->post(InspectChanges{{}, id});
  server->run(steps);
  server->kill(id);
  CHECK(written.arrived());
  CHECK(queued.arrived());
  CHECK(server->call(WriteFile{id, "b", "text"}).value().bytes == 4);
}

}  // namespace sandbox::testing

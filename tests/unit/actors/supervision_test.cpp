#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {

using namespace actors;
using Intent = QueryJob::Intent;

TEST_CASE_METHOD(ActorFixture,
                 "a dead experiment actor is restarted from the store, and others notice nothing") {
  const auto id = create();
  const auto other = create();
  const auto lost = execute(id, "once");
  const auto unharmed = execute(other, "steady");
  server->kill(id);

  CHECK(lost.code() == "INTERNAL_ERROR");
  CHECK(command(id).dropped);
  CHECK(server->actor(id)->identity.restarts == 1);
  CHECK(server->call(ReadJobs{id}).value().at(0).status == JobStatus::failed);
  CHECK(guest(id).commands.size() == 1);

  const auto next = execute(id, "next");
  exit(id, 0, 1);
  exit(other, 0);
  CHECK(next.value().exit_code == 0);
  CHECK(unharmed.value().exit_code == 0);
  CHECK(server->actor(other)->identity.restarts == 0);
}

TEST_CASE_METHOD(ActorFixture, "an actor that keeps dying rests for a minute") {
  const auto id = create();
  for (int death = 0; death < 3; ++death) server->kill(id);
  CHECK(server->call(GetReport{id}).value().experiment.id == id);
  server->kill(id);
  server->pass(59s);
  CHECK(server->call(GetReport{id}).code() == "INTERNAL_ERROR");
  server->pass(1s);
  CHECK(server->call(Destroy{id}).value().container_removed);
}

TEST_CASE_METHOD(ActorFixture, "a job actor that throws fails its own job, and frees its slot") {
  settings.max_concurrent_jobs = 1;
  const auto id = create();
  guest(id).has_bug = true;
  CHECK(execute(id, "doomed").code() == "INTERNAL_ERROR");
  CHECK(status(id) == "FAILED");
  CHECK(server->actor(id)->identity.restarts == 0);

  guest(id).has_bug = false;
  const auto next = execute(id, "next");
  exit(id, 0);
  CHECK(next.value().exit_code == 0);
}

TEST_CASE_METHOD(ActorFixture, "a dead service actor is restarted under a running job") {
  const std::string service = GENERATE("persistence", "docker_client");
  const auto id = create();
  const auto answer = execute(id, "steady");
  server->kill(service);
  CHECK(server->actor(service)->identity.restarts == 1);
  exit(id, 0);
  CHECK(answer.value().exit_code == 0);
  CHECK(server->call(Destroy{id}).value().container_removed);
}

TEST_CASE_METHOD(ActorFixture,
                 "a new server kills and fails the jobs of a dead one, and keeps its experiments") {
  const auto id = create();
  const auto job_id = start(id, "once");
  command(id).print("last words");
  server->pass(1s);
  restart_server();
  CHECK(guest(id).kills == 1);
  CHECK(status(id) == "FAILED");
  CHECK(job(job_id).status == JobStatus::failed);
  CHECK(job(job_id).out.head == "last words");
  CHECK(guest(id).commands.size() == 1);
  CHECK(backend.objects.size() == 1);
}

TEST_CASE_METHOD(ActorFixture, "a new server sweeps what no record claims") {
  using Kind = EngineObject::Kind;
  const auto live = create();
  const auto destroyed = create();
  server->call(Destroy{destroyed});
  backend.objects.insert(backend.objects.end(), {{Kind::container, "twin", live},
                                                 {Kind::container, "leftover", destroyed},
                                                 {Kind::container, "unlabelled", ""},
                                                 {Kind::network, "live-network", live},
                                                 {Kind::network, "stray-network", "exp_000000000000"}});
  restart_server();
  Strings left;
  for (const auto& object : backend.objects) left.push_back(object.id);
  CHECK(left == Strings{"container-" + live, "live-network"});
}

TEST_CASE_METHOD(ActorFixture,
                 "a second server looks at a busy experiment, but changes it only once it is free") {
  const auto id = create();
  const auto job_id = start(id, "theirs");
  guest(id).write("file", "content");
  FakeServer second(settings, backend);
  CHECK(guest(id).kills == 0);
  CHECK(second.call(ReadFile{{}, id, "file"}).value().text == "content");
  CHECK(second.call(QueryJob{job_id, Intent::cancel}).code() == "EXPERIMENT_BUSY");
  const auto refused = second.call(Destroy{id});
  second.pass(3s);
  CHECK(refused.code() == "EXPERIMENT_BUSY");

  const auto result = second.call(QueryJob{job_id, Intent::result});
  const auto write = second.call(WriteFile{id, "file", "new"});
  exit(id, 7);
  second.pass(1s);
  CHECK(result.value().exit_code == 7);
  CHECK(write.value().bytes == 3);
}

TEST_CASE_METHOD(ActorFixture, "a server holds another's experiment to its own policy, yet can destroy it") {
  const auto id = create({.network_mode = "enabled"});
  settings.allowed_network_modes = {NetworkMode::none};
  restart_server();
  const auto calls_before = backend.calls;
  CHECK(execute(id, "true").code() == "POLICY_VIOLATION");
  CHECK(server->call(ReadFile{{}, id, "file"}).code() == "POLICY_VIOLATION");
  CHECK(server->call(ReadPatch{id}).code() == "POLICY_VIOLATION");
  CHECK(server->call(GetReport{id}).value().warnings.size() == 1);
  CHECK(backend.calls == calls_before);
  CHECK(server->call(Destroy{id}).value().container_removed);
}

}  // namespace sandbox::testing

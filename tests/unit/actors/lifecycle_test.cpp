#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {

using namespace actors;

TEST_CASE_METHOD(ActorFixture, "what policy refuses never reaches the engine") {
  const auto calls_before = backend.calls;
  folder.write("big/a", "1");
  folder.write("big/b", "2");
  settings.max_project_files = 1;
  CHECK(server->call(CreateExperiment{{.base_image = "stranger/image"}}).code() == "INVALID_IMAGE");
  CHECK(server->call(CreateExperiment{{.network_mode = "host"}}).code() == "POLICY_VIOLATION");
  CHECK(server->call(CreateExperiment{{.project_path = settings.state_dir}}).code() == "UNAUTHORIZED_PATH");
  CHECK(server->call(CreateExperiment{{.project_path = folder / "missing"}}).code() ==
        "INVALID_PROJECT_PATH");
  CHECK(server->call(CreateExperiment{{.project_path = folder / "big"}}).code() == "POLICY_VIOLATION");
  CHECK(backend.calls == calls_before);
}

TEST_CASE_METHOD(ActorFixture,
                 "a failed creation stays listed, leaves nothing in the engine, and holds no slot") {
  settings.max_concurrent_experiments = 1;
  backend.failures.emplace("create", Error(ErrorCode::sandbox_startup_failed, "no room"));
  CHECK(server->call(CreateExperiment{}).code() == "SANDBOX_STARTUP_FAILED");
  const auto failed = server->call(ListExperiments{}).value().at(0);
  CHECK(failed.error == "[SANDBOX_STARTUP_FAILED] no room");
  CHECK(history(failed.id) == Strings{"CREATING", "FAILED"});
  CHECK(backend.objects.empty());
  CHECK(execute(failed.id, "true").code() == "EXPERIMENT_DESTROYED");

  backend.failures.clear();
  const auto live = create();
  CHECK(server->call(CreateExperiment{}).code() == "CAPACITY_EXCEEDED");
  server->call(Destroy{live});
  create();
}

TEST_CASE_METHOD(ActorFixture, "setup stops at its first failure, and leaves the sandbox usable") {
  const auto answer = server->call(CreateExperiment{{.setup_commands = {"one", " ", "two", "three"}}});
  const auto id = backend.guests.begin()->first;
  exit(id, 0, 0);
  exit(id, 3, 1);
  const auto created = answer.value();
  CHECK(created.setup_jobs.size() == 2);
  CHECK(contains(created.experiment.warnings.at(0), "Setup command 2 of 3 failed"));
  execute(id, "look");
  exit(id, 0, 2);
  CHECK(history(id) == Strings{"CREATING", "FAILED", "RUNNING", "READY"});
}

TEST_CASE_METHOD(ActorFixture, "a slow creation answers CREATING at the wait limit, and calls wait for it") {
  const auto answer = server->call(CreateExperiment{{.timeout = 600, .setup_commands = {"install"}}});
  server->pass(50s);
  const auto id = answer.value().experiment.id;
  CHECK(answer.value().experiment.status == ExperimentStatus::creating);

  const auto early_report = server->call(GetReport{id});
  const auto early_write = server->call(WriteFile{id, "too-early", ""});
  server->pass(50s);
  CHECK(early_report.value().experiment.status == ExperimentStatus::creating);
  CHECK(early_write.code() == "EXPERIMENT_BUSY");

  const auto write = server->call(WriteFile{id, "in-time", ""});
  CHECK_FALSE(write.arrived());
  exit(id, 0);
  CHECK(write.value().absolute_path == "/workspace/in-time");
  CHECK_FALSE(guest(id).files.contains("too-early"));
}

TEST_CASE_METHOD(ActorFixture, "a creation that its caller cancels is destroyed") {
  const std::stop_source caller;
  server->call(CreateExperiment{{.setup_commands = {"install"}}}, {.cancellation = caller.get_token()});
  const auto id = backend.guests.begin()->first;
  caller.request_stop();
  server->run();
  REQUIRE(command(id).stopped);
  exit(id, 143);
  CHECK(status(id) == "DESTROYED");
  CHECK(backend.objects.empty());
}

TEST_CASE_METHOD(ActorFixture, "calls sent together take effect in order, and nothing follows a destroy") {
  const auto id = create();
  server->post(WriteFile{id, "a", "first"});
  server->post(WriteFile{id, "a", "second"});
  const auto read = server->post(ReadFile{{}, id, "a"});
  const auto destroyed = server->post(Destroy{id});
  const auto late = server->post(Execute{{.command = "late"}, id});
  server->run();
  CHECK(read.value().text == "second");
  CHECK(destroyed.value().container_removed);
  CHECK(late.code() == "EXPERIMENT_DESTROYED");
  CHECK(history(id) == Strings{"CREATING", "READY", "DESTROYED"});
}

TEST_CASE_METHOD(ActorFixture, "a destroy cancels jobs, saves the patch, and frees the actor") {
  settings.max_concurrent_jobs = 1;
  const auto id = create();
  start(id, "running");
  start(id, "queued");
  guest(id).write("new.txt", "hello\n");
  const auto answer = server->call(Destroy{id});
  CHECK(backend.objects.size() == 1);
  exit(id, 143);
  CHECK(answer.value().jobs_cancelled == 2);
  CHECK(guest(id).commands.size() == 1);
  CHECK_FALSE(server->actor(id));

  guest(id).files.clear();
  CHECK(contains(server->call(ReadPatch{id}).value(), "+hello\n"));
  const auto again = server->call(Destroy{id}).value();
  CHECK(again.already_destroyed);
  CHECK(again.report.changes->insertions == 1);
}

TEST_CASE_METHOD(ActorFixture, "an experiment is DESTROYED only once its container is gone") {
  const auto id = create();
  backend.failures.emplace("remove", Error(ErrorCode::docker_unavailable, "down"));
  CHECK(server->call(Destroy{id}).code() == "DOCKER_UNAVAILABLE");
  CHECK(status(id) == "READY");
  backend.failures.clear();
  CHECK(server->call(Destroy{id}).value().container_removed);
}

TEST_CASE_METHOD(ActorFixture, "a sandbox whose changes cannot be saved is kept, unless they are discarded") {
  const auto code =
      GENERATE(ErrorCode::docker_unavailable, ErrorCode::sandbox_backend_error, ErrorCode::policy_violation);
  const auto id = create();
  guest(id).connected = false;
  backend.failures.emplace("connect", Error(code, "broken", {{"reason", "container gone"}}));
  CHECK(server->call(Destroy{id}).code() == name_of(code));
  CHECK(backend.objects.size() == 1);
  CHECK(server->call(Destroy{id, true}).value().container_removed);
}

TEST_CASE_METHOD(ActorFixture,
                 "once the container is gone, the patch and a destroy settle for the last look") {
  const auto id = create();
  guest(id).write("seen.txt", "seen\n");
  server->call(GetReport{id});
  guest(id).connected = false;
  backend.failures.emplace("connect", container_gone({.container_id = "container-" + id}));
  const auto patch = server->call(ReadPatch{id}).value();
  CHECK(patch.starts_with("# The container is gone"));
  CHECK(contains(patch, "+seen\n"));
  CHECK(contains(server->call(Destroy{id}).value().report.experiment.warnings.at(0), "last save"));
}

TEST_CASE_METHOD(ActorFixture, "unknown ids are refused, and leave no actor behind") {
  CHECK(execute("exp_000000000000", "true").code() == "EXPERIMENT_NOT_FOUND");
  CHECK(server->call(GetReport{"../x"}).code() == "EXPERIMENT_NOT_FOUND");
  CHECK(server->call(GetReport{"exp_000000000000"}).code() == "EXPERIMENT_NOT_FOUND");
  CHECK(server->call(QueryJob{"job_000000000000"}).code() == "JOB_NOT_FOUND");
  CHECK(server->actor("registry")->children ==
        Strings{"persistence", "store_reader", "docker_client", "run_manager"});
}

TEST_CASE_METHOD(ActorFixture, "the tree shows each job under its experiment, with the requests it owes") {
  const auto id = create();
  execute(id, "hang");
  const auto experiment = server->actor(id).value();
  CHECK(experiment.identity.parent == "registry");
  CHECK(experiment.state == "RUNNING");
  CHECK(experiment.recent_messages.back().name == "Execute");
  const auto running = server->actor(experiment.children.at(0)).value();
  CHECK(running.identity.kind == "job");
  CHECK(running.pending_requests == 1);
  exit(id, 0);
  CHECK(server->actor(id)->children.empty());
  CHECK(server->actor(id)->pending_requests == 0);
}

}  // namespace sandbox::testing

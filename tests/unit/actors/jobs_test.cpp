#include "store/tables/jobs.hpp"

#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {

using namespace actors;
using Intent = QueryJob::Intent;

TEST_CASE_METHOD(ActorFixture, "a job is stored before it runs, and again before it is answered") {
  const auto id = create();
  const auto answer = execute(id, "make");
  CHECK(store::has_unfinished_jobs(server->database(), id));
  command(id).print("built\n");
  command(id).print("warning\n", OutputStream::err);
  server->run();
  CHECK(command(id).acknowledged == 2);
  CHECK_FALSE(answer.arrived());

  exit(id, 0);
  const auto stored = store::load_job(server->database(), answer.value().id);
  CHECK(stored.exit_code == 0);
  CHECK(stored.out.head == "built\n");
  CHECK(stored.err.head == "warning\n");
  CHECK(history(id) == Strings{"CREATING", "READY", "RUNNING", "READY"});
}

TEST_CASE_METHOD(ActorFixture, "a job is killed at its timeout and not before, and keeps its output") {
  const auto id = create({.timeout = 10});
  const auto answer = execute(id, "hang");
  command(id).print("so far");
  server->pass(9950ms);
  CHECK_FALSE(command(id).stopped);
  server->pass(50ms);
  CHECK(command(id).stopped);
  CHECK_FALSE(answer.arrived());

  exit(id, 143);
  CHECK(answer.value().status == JobStatus::timeout);
  CHECK(answer.value().exit_code == std::nullopt);
  CHECK(answer.value().duration_ms == 10'000);
  CHECK(answer.value().out.head == "so far");
  CHECK(status(id) == "TIMEOUT");
}

TEST_CASE_METHOD(ActorFixture, "a kill that the sandbox never confirms still ends the job, with a warning") {
  const auto id = create({.timeout = 1});
  const auto answer = execute(id, "hang");
  server->pass(11s);
  CHECK(answer.value().status == JobStatus::timeout);
  CHECK(contains(answer.value().warnings.at(0), "did not confirm"));
}

TEST_CASE_METHOD(ActorFixture, "cancelling kills the command, and a second cancel changes nothing") {
  const auto id = create();
  const auto job_id = start(id, "hang");
  const auto first = server->call(QueryJob{job_id, Intent::cancel});
  CHECK(command(id).stopped);
  exit(id, 143);
  CHECK(first.value().status == JobStatus::cancelled);
  CHECK(server->call(QueryJob{job_id, Intent::cancel}).value().status == JobStatus::cancelled);
  CHECK(history(id) == Strings{"CREATING", "READY", "RUNNING", "CANCELLED"});
}

TEST_CASE_METHOD(ActorFixture, "a caller who cancels kills its own command, but not one it only waits for") {
  const auto id = create();
  const auto watched = start(id, "background");
  const std::stop_source caller;
  server->call(QueryJob{watched, Intent::result}, {.cancellation = caller.get_token()});
  execute(id, "foreground", {.cancellation = caller.get_token()});
  caller.request_stop();
  server->pass(2s);
  CHECK_FALSE(command(id, 0).stopped);
  CHECK(command(id, 1).stopped);
}

TEST_CASE_METHOD(ActorFixture, "a call returns RUNNING at the wait limit, and the work goes on") {
  const auto id = create();
  Strings progress;
  const auto answer =
      execute(id, "slow", {.on_progress = [&](const auto& made) { progress.push_back(made.text); }});
  command(id).print("step 1\nstep 2\n");
  server->pass(49950ms);
  CHECK_FALSE(answer.arrived());
  CHECK(progress.size() == 49);
  CHECK(progress.back().ends_with("49 s: step 2"));
  server->pass(50ms);
  CHECK(answer.value().status == JobStatus::running);
  CHECK(answer.value().out.head == "step 1\nstep 2\n");
  CHECK_FALSE(command(id).stopped);

  const auto result = server->call(QueryJob{answer.value().id, Intent::result});
  exit(id, 0);
  CHECK(result.value().exit_code == 0);
}

TEST_CASE_METHOD(ActorFixture, "with no wait limit a call waits for its job") {
  settings.max_wait_seconds = 0;
  const auto id = create();
  const auto answer = execute(id, "slow");
  server->pass(100s);
  CHECK_FALSE(answer.arrived());
  exit(id, 0);
  CHECK(answer.value().exit_code == 0);
}

TEST_CASE_METHOD(ActorFixture, "jobs beyond the limit wait in order, and their timeout starts with them") {
  settings.max_concurrent_jobs = 1;
  const auto id = create({.timeout = 10});
  start(id, "first");
  const auto second = start(id, "second");
  const auto third = start(id, "third");
  server->pass(9s);
  CHECK(job(second).status == JobStatus::pending);
  CHECK(job(second).duration_ms == std::nullopt);
  CHECK(server->call(QueryJob{third, Intent::cancel}).value().status == JobStatus::cancelled);
  CHECK(guest(id).commands.size() == 1);

  exit(id, 1);
  server->pass(9s);
  CHECK(command(id, 1).text == "second");
  CHECK_FALSE(command(id, 1).stopped);
  CHECK(status(id) == "RUNNING");
  exit(id, 0, 1);
  CHECK(guest(id).commands.size() == 2);
  CHECK(history(id) == Strings{"CREATING", "READY", "RUNNING", "READY"});
}

TEST_CASE_METHOD(ActorFixture, "a job outlives its channel, and resumes where its output stopped") {
  const auto id = create();
  const auto answer = execute(id, "once");
  command(id).print("a");
  command(id).print("b");
  guest(id).connected = false;
  command(id).events.disconnected("the relay died");
  server->run();
  CHECK(command(id, 1).resumed_after == 2);
  command(id, 1).print("c");
  exit(id, 0, 1);
  CHECK(answer.value().out.head == "abc");
  CHECK(guest(id).commands.size() == 2);
}

TEST_CASE_METHOD(ActorFixture, "a job waits for an engine that is away, for as long as its command would") {
  const auto id = create();
  const auto job_id = start(id, "once");
  const auto cut_off = [&](std::size_t handle) {
    backend.failures.emplace("connect", Error(ErrorCode::docker_unavailable, "It is away."));
    guest(id).connected = false;
    command(id, handle).events.disconnected("the stream ended");
    server->pass(15s);
  };
  cut_off(0);
  backend.failures.clear();
  server->pass(1s);
  CHECK(command(id, 1).resumed_after == 0);

  cut_off(1);
  CHECK(job(job_id).status == JobStatus::running);
  server->pass(6s);
  CHECK(job(job_id).error == "[DOCKER_UNAVAILABLE] It is away.");
}

TEST_CASE_METHOD(ActorFixture, "what a failed creation left is removed soon after the engine is back") {
  for (const char* method : {"create", "list"})
    backend.failures.emplace(method, Error(ErrorCode::docker_unavailable, "It is away."));
  CHECK(server->call(actors::CreateExperiment{}).code() == "DOCKER_UNAVAILABLE");
  server->pass(30s);
  REQUIRE(backend.objects.size() == 1);
  backend.failures.clear();
  server->pass(10s);
  CHECK(backend.objects.empty());
}

TEST_CASE_METHOD(ActorFixture,
                 "a job whose sandbox had to be restarted fails with the cause, and is not run again") {
  const auto id = create();
  const auto answer = execute(id, "once");
  backend.restarted_after = "it ran out of memory";
  guest(id).connected = false;
  command(id).events.disconnected("the stream ended");
  server->run();
  CHECK(answer.value().status == JobStatus::failed);
  CHECK(contains(*answer.value().error, "it ran out of memory"));
  CHECK(guest(id).commands.size() == 1);
}

TEST_CASE_METHOD(ActorFixture,
                 "a job whose sandbox died unheard fails with that cause, though its timeout has passed") {
  const auto id = create({.timeout = 10});
  const auto answer = execute(id, "grow");
  server->pass(12s);
  REQUIRE(command(id).stopped);
  backend.restarted_after = "it ran out of memory";
  guest(id).connected = false;
  command(id).events.disconnected("the sandbox has not answered");
  server->run();
  CHECK(answer.value().status == JobStatus::failed);
  CHECK(contains(*answer.value().error, "it ran out of memory"));
}

TEST_CASE_METHOD(ActorFixture,
                 "news of a restart reaches the next job, whichever call caused it, and only that job") {
  const auto id = create();
  backend.restarted_after = "it was stopped";
  guest(id).connected = false;
  server->call(GetReport{id});
  CHECK(contains(job(start(id, "first")).warnings.at(0), "it was stopped"));
  CHECK(job(start(id, "second")).warnings.empty());
}

TEST_CASE_METHOD(ActorFixture,
                 "a background call that is cancelled at any step leaves no command running unseen") {
  const auto id = create();
  const std::stop_source caller;
  const auto answer = server->post(Execute{{.command = "x"}, id, true}, {.cancellation = caller.get_token()});
  server->run(GENERATE(range(std::size_t{0}, std::size_t{30})));
  const bool id_was_given = answer.arrived();
  caller.request_stop();
  server->run();
  CHECK((!guest(id).commands.empty() && !command(id).stopped) == id_was_given);
}

TEST_CASE_METHOD(ActorFixture, "test counts come from all of the output, not from what is kept") {
  settings.max_output_bytes = 100;
  const auto id = create();
  guest(id).write("pytest.ini", "");
  const auto answer = server->call(RunTests{{{}, id}});
  CHECK(command(id).text.ends_with("; pytest -q"));
  command(id).print(std::string(500, 'x') + "\n1 failed, 2 passed in 0.01s\n" + std::string(500, 'x'));
  exit(id, 1);
  CHECK(answer.value().test_summary->passed == 2);
  CHECK_FALSE(contains(answer.value().out.excerpt(1000).text, "passed"));
}

TEST_CASE_METHOD(ActorFixture, "a workspace with no test runner is refused before any job is made") {
  const auto id = create();
  CHECK(server->call(RunTests{{{}, id}}).code() == "NO_TEST_RUNNER");
  CHECK(history(id) == Strings{"CREATING", "READY"});
}

}  // namespace sandbox::testing

#include <random>

#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {
namespace {

using namespace actors;

struct RunFixture : ActorFixture {
  RunFixture() { backend.fingerprint = policy_fingerprint(settings); }

  Answer<SubmittedRun> submit(const RunOptions& options = {}, const Caller& caller = {}) {
    return server->call(RunSandbox{{"chat", {{.shell = "first"}, {.shell = "second"}}, options}}, caller);
  }
  Run status(const Run& run) { return server->call(ReadRun{run.id}).value(); }

  Strings events(const Run& run, std::int64_t after = 0) {
    Strings names;
    for (const auto& event : server->call(ReadRunEvents{run.id, after}).value().events) {
      names.push_back(name_of(event.kind));
    }
    return names;
  }
};

TEST_CASE_METHOD(RunFixture,
                 "a run that stops early fails before its artifacts, and any other ends after them") {
  const auto stopped = submit().value().run;
  exit(stopped.experiment_id, 1);
  CHECK(events(stopped) ==
        Strings{"run_started", "command_started", "command_finished", "run_failed", "artifacts_extracted"});

  const auto continued = submit({.continue_on_error = true}).value().run;
  exit(continued.experiment_id, 1, 1);
  exit(continued.experiment_id, 0, 2);
  CHECK(events(continued, 5) == Strings{"artifacts_extracted", "run_failed"});
}

TEST_CASE_METHOD(RunFixture, "a reader of events waits for news, and gets an empty answer in time") {
  const auto run = submit().value().run;
  const auto idle = server->call(ReadRunEvents{run.id, 2});
  CHECK_FALSE(idle.arrived());
  server->pass(11s);
  CHECK(idle.value().events.empty());
  CHECK_FALSE(idle.value().is_over);

  const auto served = server->call(ReadRunEvents{run.id, 2});
  command(run.experiment_id).print("news");
  server->run();
  CHECK(served.value().events.at(0).chunk == "news");
}

TEST_CASE_METHOD(RunFixture, "a wait longer than the server allows ends at the deadline") {
  const auto answer = submit({.await_completion = true, .await_timeout_ms = 600'000});
  server->pass(49s);
  CHECK_FALSE(answer.arrived());
  server->pass(2s);
  CHECK(answer.value().was_awaited);
  CHECK(status(answer.value().run).state == RunState::running);
}

TEST_CASE_METHOD(RunFixture,
                 "when the run manager dies, its runs fail, their commands die, and the sandbox stays") {
  const auto run = submit().value().run;
  const auto reader = server->call(ReadRunEvents{run.id, 2});
  server->kill("run_manager");
  CHECK(reader.code() == "INTERNAL_ERROR");
  CHECK(command(run.experiment_id).stopped);
  CHECK(events(run, 2) == Strings{"command_finished", "run_failed"});
  CHECK(submit().value().run.experiment_id == run.experiment_id);
}

TEST_CASE_METHOD(RunFixture, "when the experiment dies, the run fails and starts no further command") {
  const auto run = submit({.continue_on_error = true}).value().run;
  server->kill(run.experiment_id);
  CHECK(status(run).state == RunState::failed);
  CHECK(guest(run.experiment_id).commands.size() == 1);
}

TEST_CASE_METHOD(RunFixture, "calls that wait for one sandbox share its one failed attempt") {
  backend.failures.emplace("ensure_image", Error(ErrorCode::invalid_image, "No such image."));
  std::vector<Answer<SubmittedRun>> answers;
  answers.reserve(5);
  for (int call = 0; call < 5; ++call)
    answers.push_back(server->post(RunSandbox{{"chat", {{.shell = "true"}}}}));
  server->run();
  for (const auto& answer : answers) CHECK(answer.code() == "INVALID_IMAGE");
  CHECK(server->call(ListExperiments{}).value().size() == 1);
  CHECK(server->call(TakeCensus{}).value().unfinished_runs == 0);
}

TEST_CASE_METHOD(RunFixture, "an unchanged artifact is not read again") {
  const auto first = submit().value().run;
  guest(first.experiment_id).artifacts();
  auto& artifacts = *guest(first.experiment_id).artifact_tree;
  artifacts.write("report", "text");
  exit(first.experiment_id, 1);
  const auto second = submit().value().run;
  exit(first.experiment_id, 1, 1);
  CHECK(status(second).artifacts.at(0).size == 4);
  CHECK(artifacts.reads == 1);
}

TEST_CASE("chunks are whole characters, and add up to the start of the stream however it arrives") {
  std::mt19937 random(1);
  const std::array<std::string, 4> characters{"a", "é", "€", "😀"};
  for (int round = 0; round < 500; ++round) {
    std::string stream;
    for (auto count = random() % 20; count > 0; --count)
      stream += characters.at(random() % characters.size());
    const auto limit = random() % 50;
    OutputChunker chunker(RunEventKind::command_stdout, 0, static_cast<std::int64_t>(limit));
    std::string kept;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + random() % 5;
      const auto event = chunker.take(stream.substr(at, size)).value_or(RunEvent{});
      CHECK(is_utf8(event.chunk));
      kept += event.chunk;
    }
    CHECK_FALSE(chunker.finish());
    CHECK(kept == utf8_head(stream, limit));
    CHECK(chunker.is_truncated() == (stream.size() > limit));
  }
}

}  // namespace
}  // namespace sandbox::testing

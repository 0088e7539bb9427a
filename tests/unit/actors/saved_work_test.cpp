#include "store/tables/saved_work.hpp"

#include "store/tables/experiments.hpp"
#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {
namespace {

using namespace actors;

struct LossFixture : ActorFixture {
  void lose_container() {
    guest(id).connected = false;
    backend.objects.clear();
    backend.failures.emplace("connect", container_gone({.container_id = "container-" + id}));
  }

  /// Has the guest leave a copy of its workspace as it is now. Files from `since` on can be read in it.
  FakeGuest& keep_copy(std::int64_t since, bool is_final = true) {
    const auto copy = std::make_shared<CopyWithGaps>();
    copy->files = guest(id).files;
    copy->since = since;
    backend.kept = KeptWork{copy, since, is_final};
    return *copy;
  }

  struct CopyWithGaps : FakeGuest {
    std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                               const ByteSink& sink) override {
      if (files.at(path).info.changed_ns < since) return Unread{Unread::missing};
      return FakeGuest::read(path, links, max_bytes, sink);
    }
    std::int64_t since = 0;
  };

  std::string id = create();
};

}  // namespace

TEST_CASE_METHOD(LossFixture, "a lost sandbox lacks work only if a step came after its last look") {
  const bool is_looked_at = GENERATE(true, false);
  execute(id, "edit");
  exit(id, 0);
  if (is_looked_at) server->call(GetReport{id});
  lose_container();
  CHECK(server->call(ReadChanges{id}).value().lacks_work == !is_looked_at);
  CHECK_FALSE(server->call(SurveyExperiments{}).value().at(0).experiment.is_usable());
}

TEST_CASE_METHOD(LossFixture, "a look during a command does not count as having saved its work") {
  execute(id, "edit");
  server->call(GetReport{id});
  exit(id, 0);
  lose_container();
  CHECK(contains(server->call(ReadChanges{id}).value().warnings.at(0), "its last 1 command changed"));
}

TEST_CASE_METHOD(LossFixture, "a kept copy is completed from the store, also for files that moved") {
  guest(id).write("saved.txt", "saved\n");
  server->call(GetReport{id});
  auto moved = guest(id).files.extract("saved.txt");
  moved.key() = moved.mapped().info.path = "moved.txt";
  guest(id).files.insert(std::move(moved));
  guest(id).write("late.txt", "late\n");
  keep_copy(guest(id).files.at("late.txt").info.changed_ns);
  lose_container();
  CHECK_FALSE(server->call(ReadChanges{id}).value().lacks_work);
  const auto patch = server->call(ReadPatch{id}).value();
  CHECK(contains(patch, "+++ b/moved.txt"));
  CHECK(contains(patch, "+saved\n"));
  CHECK(contains(patch, "+late\n"));
}

TEST_CASE_METHOD(LossFixture, "a file that is neither kept nor stored is named as missing") {
  guest(id).write("absent.txt", "absent\n");
  keep_copy(INT64_MAX);
  lose_container();
  const auto full = server->call(ReadChanges{id}).value();
  CHECK(full.lacks_work);
  CHECK(contains(full.warnings.at(0), "the content of 1 file (absent.txt)"));
}

TEST_CASE_METHOD(LossFixture, "a copy that was made while programs ran is used, but not taken for whole") {
  guest(id).write("early.txt", "early\n");
  keep_copy(0, false);
  lose_container();
  const auto full = server->call(ReadChanges{id}).value();
  CHECK(full.lacks_work);
  CHECK(full.changes.changes.at(0).is_stored());
}

TEST_CASE_METHOD(LossFixture,
                 "a destroy keeps a copy that cannot be read yet, and a look shows what was saved") {
  guest(id).write("late.txt", "late\n");
  keep_copy(0);
  lose_container();
  backend.failures.emplace("read_kept_work", Error(ErrorCode::invalid_image, "no image"));
  CHECK(server->call(Destroy{id}).code() == "INVALID_IMAGE");
  CHECK(contains(server->call(InspectChanges{{}, id}).value().notes.at(0), "Work is missing"));
  backend.failures.erase("read_kept_work");
  CHECK(server->call(Destroy{id}).value().report.changes->files_created == 1);
}

TEST_CASE_METHOD(LossFixture, "a look without the lock gives way to one that began later") {
  auto& database = server->database();
  auto earlier = store::load_coverage(database, id);
  earlier.began_at -= std::chrono::seconds(1);
  CHECK_FALSE(store::is_look_overtaken(database, id, earlier));
  server->call(GetReport{id});
  CHECK(store::is_look_overtaken(database, id, earlier));
}

TEST_CASE_METHOD(LossFixture, "an unfinished destroy waits for the engine, and is then finished") {
  store::note_destroy_step(server->database(), id, DestroyStep::removing);
  backend.failures.emplace("remove", Error(ErrorCode::docker_unavailable, "away"));
  restart_server();
  CHECK(status(id) == "READY");
  CHECK(execute(id, "true").code() == "EXPERIMENT_DESTROYED");
  backend.failures.clear();
  CHECK(server->call(GetReport{id}).value().experiment.status == ExperimentStatus::destroyed);
  CHECK(backend.objects.empty());
}

}  // namespace sandbox::testing

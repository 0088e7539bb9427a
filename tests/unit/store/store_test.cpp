#include <future>

#include <sys/stat.h>

#include "store/schema.hpp"
#include "store/tables/experiments.hpp"
#include "store/tables/jobs.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

namespace fs = std::filesystem;

struct StoreFixture {
  StoreFixture() { store::add_experiment(*database, {.id = id}, 1); }

  TemporaryFolder folder;
  store::StateDirectory state{folder / "state"};
  std::shared_ptr<store::Database> database = store::open_database(state);
  std::string id = "exp_0123456789ab";
};

}  // namespace

TEST_CASE_METHOD(StoreFixture, "an illegal move is refused by the store too, and undoes its transaction") {
  const auto move = [&] {
    database->transaction(store::Access::write, [&] {
      store::add_job(*database, {.id = "job", .experiment_id = id});
      store::transition(*database, id, ExperimentStatus::running, "too early");
    });
  };
  CHECK(code_of(move) == "INVALID_STATE_TRANSITION");
  CHECK(store::load_jobs(*database, id, 0).empty());
  CHECK(store::load_transitions(*database, id).size() == 1);
}

TEST_CASE_METHOD(StoreFixture, "a job keeps its bytes, and never changes once it has ended") {
  const std::string bytes("\xff\0'); DROP TABLE jobs; --", 25);
  Job job{.id = "job", .experiment_id = id, .command = bytes};
  store::add_job(*database, job);
  job.status = JobStatus::cancelled;
  job.out.append(bytes, 100);
  store::update_job(*database, job);
  job.status = JobStatus::running;
  store::update_job(*database, job);
  const auto stored = store::load_job(*database, "job");
  CHECK(stored.status == JobStatus::cancelled);
  CHECK(stored.command == bytes);
  CHECK(stored.out.head == bytes);
}

TEST_CASE_METHOD(StoreFixture, "a database from a newer version or another program is refused untouched") {
  CHECK(database->value<std::string>("PRAGMA journal_mode") == "wal");
  const std::string pragma = GENERATE("user_version = 99", "application_id = 0");
  database->run_script("PRAGMA " + pragma);
  database.reset();
  const auto before = folder.read("state/sandbox.db");
  CHECK(contains(error_of([&] { store::open_database(state); }).message, "left as it is"));
  CHECK((folder.read("state/sandbox.db") == before));
}

TEST_CASE_METHOD(StoreFixture, "a lock excludes every other holder until it is dropped") {
  auto lock = state.try_lock(id);
  CHECK(lock);
  CHECK_FALSE(state.try_lock(id));
  CHECK(state.try_lock("exp_0123456789ac"));
  lock.reset();
  CHECK(state.try_lock(id));
}

TEST_CASE_METHOD(StoreFixture, "a destroy is waited for, but not a job or another experiment's destroy") {
  const auto job = state.try_lock(id);
  const auto other = state.mark_destroying("exp_0123456789ac");
  state.await_destroying(id, [] { FAIL("it would wait"); });

  auto mark = state.mark_destroying(id);
  std::promise<void> notice;
  const auto noticed = notice.get_future();
  auto waiter =
      std::async(std::launch::async, [&] { state.await_destroying(id, [&] { notice.set_value(); }); });
  CHECK(noticed.wait_for(std::chrono::minutes(1)) == std::future_status::ready);
  CHECK(waiter.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
  mark.reset();
  waiter.get();
}

TEST_CASE_METHOD(StoreFixture, "contents are kept by SHA-256, and an abandoned one leaves nothing") {
  CHECK(state.put(source_of("abc")).digest ==
        "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string large(3'000'000, 'x');
  CHECK((state.get(state.put(source_of(large)).digest) == large));
  CHECK(state.put([&](const ByteSink& sink) { return !source_of(large + "y")(sink); }).digest.empty());
  CHECK(fs::is_empty(folder / "state/drafts"));
}

TEST_CASE_METHOD(StoreFixture, "an artifact's path on the host is always one that JSON can name") {
  CHECK(state.artifact_path(id, "dist/é.txt").ends_with("/dist/é.txt"));
  CHECK(state.artifact_path(id, "dist/\xe9.txt").ends_with("/dist/%e9.txt"));
}

TEST_CASE("an open state directory is closed, unless it holds someone else's files") {
  const TemporaryFolder folder;
  fs::create_directory(folder / "empty");
  folder.write("shared/notes.txt", "");
  for (const char* name : {"empty", "shared"}) ::chmod((folder / name).c_str(), 0755);
  const store::StateDirectory closed(folder / "empty");
  CHECK(fs::status(folder / "empty").permissions() == fs::perms::owner_all);
  CHECK(code_of([&] { const store::StateDirectory refused(folder / "shared"); }) == "STORAGE_ERROR");
  CHECK(fs::status(folder / "shared").permissions() == fs::perms(0755));
}

}  // namespace sandbox::testing

#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {
namespace {

struct DiskFixture : ActorFixture {
  /// Lets one measurement find this much.
  void measure(std::int64_t megabytes) {
    backend.disk = DiskUse{megabytes * kMiB, 0};
    server->pass(500ms);
  }

  std::string create_limited() {
    settings.max_disk_bytes = 100 * kMiB;
    return create();
  }
};

}  // namespace

TEST_CASE_METHOD(DiskFixture, "a job is ended only for growth that was seen beyond the limit, however slow") {
  const auto id = create_limited();
  start(id, "work");
  for (const int megabytes : {50, 100, 500, 500, 200, 201}) measure(megabytes);
  CHECK_FALSE(command(id).stopped);
  measure(202);
  CHECK(command(id).stopped);
  CHECK(backend.stops == 0);
}

TEST_CASE_METHOD(DiskFixture,
                 "growth between quick jobs is a warning, and growth with no job stops the sandbox") {
  const auto id = create_limited();
  for (const std::size_t index : {0U, 1U}) {
    execute(id, "quick");
    exit(id, 0, index);
    measure(200 + 100 * static_cast<std::int64_t>(index));
  }
  measure(400);
  CHECK(backend.stops == 0);
  measure(500);
  CHECK(backend.stops == 1);
  CHECK(contains(job(start(id, "next")).warnings.at(0), "holds too much"));
}

TEST_CASE_METHOD(DiskFixture, "growth that goes on after a job was ended for it stops the sandbox") {
  const auto id = create_limited();
  start(id, "innocent");
  for (const int megabytes : {200, 300, 400}) measure(megabytes);
  CHECK(backend.stops == 0);
  measure(500);
  CHECK(backend.stops == 1);
}

TEST_CASE_METHOD(DiskFixture, "a limit of zero is none") {
  settings.max_disk_bytes = 0;
  const auto id = create();
  start(id, "work");
  for (const int megabytes : {100, 200, 300}) measure(megabytes);
  CHECK_FALSE(command(id).stopped);
}

}  // namespace sandbox::testing

#include <map>

#include "core/model/experiment.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("of all pairs of states, exactly the listed moves are legal") {
  const std::map<std::string, std::string> legal{
      {"CREATING", "READY FAILED DESTROYED"},
      {"READY", "RUNNING COMPLETED FAILED CANCELLED DESTROYED"},
      {"RUNNING", "READY COMPLETED FAILED TIMEOUT CANCELLED DESTROYED"},
      {"COMPLETED", "RUNNING DESTROYED"},
      {"FAILED", "RUNNING DESTROYED"},
      {"TIMEOUT", "RUNNING DESTROYED"},
      {"CANCELLED", "RUNNING DESTROYED"},
      {"DESTROYED", ""}};
  for (const auto& from : all_names<ExperimentStatus>()) {
    for (const auto& to : all_names<ExperimentStatus>()) {
      CAPTURE(from, to);
      Experiment experiment{.status = *parse_name<ExperimentStatus>(from)};
      const auto move = [&] { move_to(experiment, *parse_name<ExperimentStatus>(to), {}); };
      if (from == to || contains(legal.at(from), to)) {
        move();
        CHECK(name_of(experiment.status) == to);
        continue;
      }
      const auto error = error_of(move);
      CHECK(name_of(error.code) == "INVALID_STATE_TRANSITION");
      CHECK(join(std::get<Strings>(error.details.back().second), " ") == legal.at(from));
      CHECK(name_of(experiment.status) == from);
    }
  }
}

TEST_CASE("moves stamp the first start and the latest end") {
  using enum ExperimentStatus;
  const auto at = [](int milliseconds) { return Timestamp(std::chrono::milliseconds(milliseconds)); };
  Experiment experiment;
  int now = 0;
  for (const auto status : {ready, running, failed, running, ready, destroyed, destroyed}) {
    move_to(experiment, status, at(++now));
  }
  CHECK(format_time(*experiment.ready_at) == "1970-01-01T00:00:00.001Z");
  CHECK((experiment.started_at == at(2)));
  CHECK((experiment.completed_at == at(5)));
  CHECK((experiment.destroyed_at == at(6)));
}

}  // namespace sandbox::testing

#include "docker/pull_log.hpp"

#include <fmt/format.h>

#include "tests/support/helpers.hpp"

namespace sandbox::docker {
namespace {

std::string status(std::string_view text, std::string_view id, std::int64_t current = 0,
                   std::int64_t total = 0) {
  return Json{{"status", text}, {"id", id}, {"progressDetail", {{"current", current}, {"total", total}}}}
             .dump() +
         "\r\n";
}

TEST_CASE("a pull's progress sums its layers, wherever the stream is cut") {
  PullLog log;
  const auto after = [&](const std::string& lines) {
    for (const char byte : lines) log.feed({&byte, 1});
    return log.progress().describe();
  };
  CHECK(after(status("Pulling from library/node", "22")) == "asking the registry");
  CHECK(after(status("Already exists", "a") + status("Pulling fs layer", "b") +
              status("Pulling fs layer", "c")) == "1 of 3 layers done");
  CHECK(after(status("Downloading", "b", 10, 100)) == "10B of at least 100B downloaded, 1 of 3 layers done");
  CHECK(after(status("Downloading", "c", 5, 50)) == "15B of 150B downloaded, 1 of 3 layers done");
  CHECK(after(status("Extracting", "b", 1, 900)) == "105B of 150B downloaded, 1 of 3 layers done");
  CHECK(after(status("Pull complete", "b") + status("Pull complete", "c")) ==
        "150B of 150B downloaded, 3 of 3 layers done");
  CHECK_FALSE(log.failure());
}

TEST_CASE("a pull's first failure is kept, in any shape") {
  for (const auto& [lines, reason] :
       {std::pair{R"({"errorDetail":{"message":"new"},"error":"old"})", "new"},
        {"{\"error\":\"first\"}\n{\"error\":\"second\"}", "first"},
        {R"({"errorDetail":{"message":5},"error":"old"})", "old"},
        {R"({"errorDetail":{"code":500}})", "the engine gave no reason"},
        {R"({"error":"cut sh)", R"({"error":"cut sh)"},
        {"{\"error\":\"\",\"errorDetail\":{}}\n[]\nnull\nnoise\n{\"status\":\"Downloading\",\"id\":1}",
         "none"}}) {
    PullLog log;
    log.feed(lines);
    log.finish();
    CHECK(log.failure().value_or("none") == reason);
  }
}

TEST_CASE("a pull's log keeps so much of a line and so many layers") {
  PullLog log;
  const auto line = status("Pull complete", "a");
  log.feed(std::string(PullLog::kMaxLineBytes, ' ') + line);
  CHECK(log.progress().layers == 0);
  log.feed(std::string(PullLog::kMaxLineBytes - line.size(), ' ') + line);
  CHECK(log.progress().layers == 1);

  constexpr auto kHuge = std::numeric_limits<std::int64_t>::max();
  for (int id = 0; id < 1000; ++id) log.feed(status("Downloading", fmt::to_string(id), kHuge, -1));
  CHECK(std::cmp_equal(log.progress().layers, PullLog::kMaxLayers));
  CHECK(log.progress().downloaded_bytes > 0);
}

}  // namespace
}  // namespace sandbox::docker

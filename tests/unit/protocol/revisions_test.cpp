#include <re2/re2.h>

#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct RevisionsFixture : McpFixture {
  static void check_server_info(const Json& info) {
    check_fields(info, {{"name", "Sandbox MCP"}});
    CHECK(RE2::FullMatch(info.at("version").get<std::string>(), R"(\d+\.\d+\.\d+)"));
  }
  static void check_introduction(const Json& answer) {
    CHECK(answer.at("capabilities").at("tools").is_object());
    CHECK(answer.at("capabilities").at("resources").is_object());
    CHECK(contains(answer.at("instructions").get<std::string>(), "create_experiment"));
  }
  static std::string text_of(const Json& answer) {
    return answer.at("content").at(0).at("text").get<std::string>();
  }
  static bool lists_modern(const Json& revisions) {
    return std::ranges::count(revisions.get<Strings>(), "2026-07-28") == 1;
  }
};

TEST_CASE_METHOD(RevisionsFixture, "revisions: initialize agrees to each legacy one, and ping is answered") {
  for (const char* revision : {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}) {
    const auto handshake = speak(revision);
    check_fields(handshake, {{"protocolVersion", revision}});
    check_server_info(handshake.at("serverInfo"));
    check_introduction(handshake);
    CHECK(result("ping") == Json::object());
  }
}

TEST_CASE_METHOD(RevisionsFixture,
                 "revisions: initialize answers an unknown one with the newest that has a handshake") {
  check_fields(speak("2023-01-01"), {{"protocolVersion", "2025-11-25"}});
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: discover needs no handshake, and introduces the server") {
  const auto discovered = result("server/discover");
  CHECK(lists_modern(discovered.at("supportedVersions")));
  check_introduction(discovered);
}

TEST_CASE_METHOD(RevisionsFixture,
                 "revisions: modern lists and reads are complete, signed, and say how to cache") {
  for (const std::string method :
       {"server/discover", "tools/list", "resources/list", "resources/templates/list", "resources/read"}) {
    CAPTURE(method);
    const bool is_read = method == "resources/read";
    const auto answer = result(method, is_read ? Json{{"uri", "sandbox://experiments"}} : Json::object());
    check_fields(answer, {{"resultType", "complete"}, {"cacheScope", "private"}});
    CHECK(answer.at("ttlMs").is_number_unsigned());
    check_server_info(answer.at("_meta").at("io.modelcontextprotocol/serverInfo"));
    // What a resource holds changes from call to call.
    if (is_read) check_fields(answer, {{"ttlMs", 0}});
  }
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: a modern tool result is complete, and so is a refusal") {
  const auto done = result("tools/call", {{"name", "check_sandbox_runtime"}});
  check_fields(done, {{"resultType", "complete"}, {"structuredContent", Json::parse(text_of(done))}});

  const auto refused =
      result("tools/call", {{"name", "get_job_status"}, {"arguments", {{"job_id", "job_000000000000"}}}});
  check_fields(refused, {{"resultType", "complete"}, {"isError", true}});
  CHECK_FALSE(refused.contains("structuredContent"));
  CHECK(text_of(refused).starts_with("[JOB_NOT_FOUND] "));
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: a modern request without client capabilities is invalid") {
  const auto response = request("tools/list", {{"_meta", {{protocol::kVersionKey, "2026-07-28"}}}});
  check_fields(response.at("error"), {{"code", -32602}});
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: an unknown modern one is refused, and initialize may follow") {
  const Json meta{{protocol::kVersionKey, "2099-01-01"}, {protocol::kCapabilitiesKey, Json::object()}};
  const auto error = request("server/discover", {{"_meta", meta}}).at("error");
  check_fields(error, {{"code", -32022}});
  check_fields(error.at("data"), {{"requested", "2099-01-01"}});
  CHECK(lists_modern(error.at("data").at("supported")));
  check_fields(speak("2025-11-25"), {{"protocolVersion", "2025-11-25"}});
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: ping is unknown in the modern one") {
  check_fields(request("ping").at("error"), {{"code", -32601}});
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: a batch gets one array, with nothing for its notifications") {
  speak("2025-03-26");
  const auto batch = Json::array({compose("tools/call", {{"name", "check_sandbox_runtime"}}), compose("ping"),
                                  compose("no/such/method"),
                                  Json{{"jsonrpc", "2.0"}, {"method", "notifications/initialized"}}});
  const auto answers = exchange(batch);
  REQUIRE(answers.is_array());
  CHECK(answers.size() == 3);
  std::map<int, Json> by_id;
  for (const auto& answer : answers) by_id[answer.at("id").get<int>()] = answer;
  const auto answer_at = [&](std::size_t index) { return by_id.at(batch.at(index).at("id").get<int>()); };
  check_fields(Json::parse(text_of(answer_at(0).at("result"))), {{"backend", "fake"}});
  CHECK(answer_at(1).at("result") == Json::object());
  check_fields(answer_at(2).at("error"), {{"code", -32601}});
}

TEST_CASE_METHOD(RevisionsFixture, "revisions: a batch is invalid if it is empty, or on any other revision") {
  for (const char* revision : {"2026-07-28", "2024-11-05", "2025-06-18", "2025-11-25"}) {
    CAPTURE(revision);
    speak(revision);
    check_fields(exchange(Json::array({compose("tools/list")})).at("error"), {{"code", -32600}});
  }
  speak("2025-03-26");
  check_fields(exchange(Json::array()).at("error"), {{"code", -32600}});
}

}  // namespace
}  // namespace sandbox::testing

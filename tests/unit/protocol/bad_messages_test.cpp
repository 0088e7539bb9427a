#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct BadMessagesFixture : McpFixture {
  static std::string ping_with(const std::string& fields) {
    return R"({"jsonrpc":"2.0","method":"ping",)" + fields + "}";
  }
  static Json pong(const Json& id) { return {{"jsonrpc", "2.0"}, {"id", id}, {"result", Json::object()}}; }

  /// The answers to these lines, once it is certain that the server carries on after them.
  std::vector<Json> answers_to(const std::string& lines) {
    auto answers = over_stdio(lines + "\n" + ping_with(R"("id":"after")") + "\n");
    REQUIRE_FALSE(answers.empty());
    CHECK(answers.back() == pong("after"));
    answers.pop_back();
    return answers;
  }

  Json answer_to(const std::string& line) {
    const auto answers = answers_to(line);
    REQUIRE(answers.size() == 1);
    return answers.front();
  }
};

TEST_CASE_METHOD(BadMessagesFixture, "bad messages: each gets its error, and the server carries on") {
  const std::vector<std::pair<std::string, int>> rows{{"hello", -32700},
                                                      {R"({"jsonrpc":"2.0","id":7,"meth)", -32700},
                                                      {ping_with("\"id\":\"\xff\xfe\""), -32700},
                                                      {"42", -32600},
                                                      {R"({"jsonrpc":"1.0","id":7,"method":"ping"})", -32600},
                                                      {R"({"jsonrpc":"2.0","id":7,"method":5})", -32600},
                                                      {ping_with(R"("id":null)"), -32600},
                                                      {ping_with(R"("id":1.5)"), -32600},
                                                      {ping_with(R"("id":true)"), -32600},
                                                      {ping_with(R"("id":{})"), -32600}};
  for (const auto& row : rows) {
    CAPTURE(row.first);
    check_fields(answer_to(row.first).at("error"), {{"code", row.second}});
  }
}

TEST_CASE_METHOD(BadMessagesFixture, "bad messages: ids come back as they were sent") {
  for (const auto& id : Json::parse(R"([0, -1, 9007199254740991, "", "7", "é\n\""])")) {
    CHECK(answer_to(ping_with(R"("id":)" + id.dump())) == pong(id));
  }
}

TEST_CASE_METHOD(BadMessagesFixture, "bad messages: nesting is served, unless it could overflow a stack") {
  const auto nested = [](std::size_t depth) {
    return ping_with(R"("id":"deep","params":{"_meta":{"x":)" + std::string(depth, '[') +
                     std::string(depth, ']') + "}}");
  };
  CHECK(answer_to(nested(20)) == pong("deep"));
  check_fields(answer_to(nested(1'000'000)).at("error"), {{"code", -32600}});
}

TEST_CASE_METHOD(BadMessagesFixture,
                 "bad messages: a line of 16 MB is served, and a longer one gets one error") {
  auto line = ping_with(R"("id":"long")");
  line.insert(0, static_cast<std::size_t>(16 * kMiB) - line.size(), ' ');
  CHECK(answer_to(line) == pong("long"));
  check_fields(answer_to(" " + line).at("error"), {{"code", -32600}});
}

TEST_CASE_METHOD(BadMessagesFixture,
                 "bad messages: blank lines, notifications and stray responses get no answer") {
  for (const char* line :
       {"", "\r", R"({"jsonrpc":"2.0","id":"stray","result":{}})",
        R"({"jsonrpc":"2.0","method":"notifications/unheard_of"})",
        R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"never sent"}})",
        R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{}})"}) {
    CAPTURE(line);
    CHECK(answers_to(line).empty());
  }
}

TEST_CASE_METHOD(McpFixture,
                 "bad messages: unknown methods, tools and resources get their revision's codes") {
  struct Row {
    std::string method;
    Json params;
    int code = 0;
  };
  for (const bool is_modern : {false, true}) {
    speak(is_modern ? "2026-07-28" : "2025-11-25");
    const int no_resource = is_modern ? -32602 : -32002;
    const std::vector<Row> rows{
        {"no/such/method", Json::object(), -32601},
        {"tools/call", {{"name", "no_such_tool"}}, -32602},
        {"tools/call", Json::object(), -32602},
        {"tools/call", {{"name", 5}}, -32602},
        {"resources/read", Json::object(), -32602},
        {"resources/read", {{"uri", "sandbox://nothing"}}, no_resource},
        {"resources/read", {{"uri", "sandbox://experiments/exp_000000000000"}}, no_resource},
        {"resources/read", {{"uri", "sandbox://experiments/exp_000000000000/logs"}}, no_resource},
        {"resources/read", {{"uri", "sandbox://actors/nobody"}}, no_resource}};
    for (const auto& row : rows) {
      CAPTURE(is_modern, row.method, row.params);
      check_fields(request(row.method, row.params).at("error"), {{"code", row.code}});
    }
    check_fields(call("check_sandbox_runtime"), {{"backend", "fake"}});
  }
}

}  // namespace
}  // namespace sandbox::testing

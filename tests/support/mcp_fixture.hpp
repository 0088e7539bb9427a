#pragma once

#include <set>

#include "app/command_line.hpp"
#include "protocol/mcp/session.hpp"
#include "tests/support/actor_fixture.hpp"

namespace sandbox::testing {

/// Compares only the fields that `expected` names, since results may gain others. Key order does not count.
void check_fields(const protocol::Json& actual, const protocol::Json& expected);

/// A result with `isError`, taken apart: `[CODE] message {details}`.
struct ToolRefusal {
  std::string text;
  std::string code;
  protocol::Json details;
};

/// An MCP client and its server in one process, on the fake back end.
class McpFixture : public ActorFixture {
 public:
  using Json = protocol::Json;

  McpFixture() { configure({}); }
  McpFixture(const McpFixture&) = delete;
  McpFixture& operator=(const McpFixture&) = delete;
  /// The actors end first, since they answer their last calls through the methods.
  ~McpFixture() { server.reset(); }

  /// Starts a new server on the same state, with settings read as the program reads them.
  void configure(Environment variables, const app::Options& flags = {});
  /// Makes later requests speak this revision. Gives the handshake's result, where there is one.
  Json speak(std::string_view revision);

  /// A request with a fresh id, not yet sent.
  Json compose(const std::string& method, Json params = Json::object());
  /// Sends any message, and gives its response.
  Json exchange(const Json& message);
  Json request(const std::string& method, const Json& params = Json::object());
  /// Of a request that must succeed.
  Json result(const std::string& method, const Json& params = Json::object());

  /// The structured content of a call that must succeed.
  Json call(const std::string& tool, const Json& arguments = Json::object());
  ToolRefusal refusal(const std::string& tool, const Json& arguments);
  Json read(const std::string& uri);

  /// All that the stdio transport writes for this input. No actor runs meanwhile.
  std::vector<Json> over_stdio(const std::string& input);

  /// Plays each command that a request starts.
  std::function<void(const FakeCommand&)> play = [](const FakeCommand& started) { started.exit(0); };

 private:
  bool play_next_command();

  std::unique_ptr<protocol::Methods> methods_;
  std::shared_ptr<protocol::Session> session_;
  std::set<std::shared_ptr<FakeCommand>> played_;
  bool is_modern_ = true;
  int last_id_ = 0;
};

}  // namespace sandbox::testing

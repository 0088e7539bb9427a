#include "tests/support/mcp_fixture.hpp"

#include <fcntl.h>

#include "app/settings/configuration.hpp"
#include "core/policy/runs.hpp"
#include "protocol/mcp/stdio.hpp"

namespace sandbox::testing {

void check_fields(const protocol::Json& actual, const protocol::Json& expected) {
  CAPTURE(actual);
  REQUIRE(expected.is_object());
  for (const auto& field : expected.items()) {
    CAPTURE(field.key());
    REQUIRE(actual.contains(field.key()));
    CHECK(nlohmann::json::parse(actual.at(field.key()).dump()) ==
          nlohmann::json::parse(field.value().dump()));
  }
}

void McpFixture::configure(Environment variables, const app::Options& flags) {
  std::filesystem::create_directories(folder / "home");
  variables.insert({{"HOME", folder / "home"},
                    {"SANDBOX_MCP_STATE_DIR", folder / "state"},
                    {"SANDBOX_MCP_ARTIFACTS_DIR", folder / "runs"},
                    {"SANDBOX_MCP_WARM_SANDBOXES", "0"}});
  auto configuration = app::read_configuration(variables, flags);
  server.reset();
  settings = std::move(configuration.settings);
  backend.fingerprint = policy_fingerprint(settings);
  backend.user = settings.sandbox_user.value_or("");
  restart_server();
  methods_ = std::make_unique<protocol::Methods>(settings, server->service());
  session_ = std::make_shared<protocol::Session>(*methods_, protocol::Session::Terms{});
}

protocol::Json McpFixture::speak(std::string_view revision) {
  is_modern_ = revision == protocol::kModernRevision;
  if (is_modern_) return nullptr;
  return result("initialize", {{"protocolVersion", revision}, {"capabilities", Json::object()}});
}

protocol::Json McpFixture::compose(const std::string& method, Json params) {
  if (is_modern_ && !params.contains("_meta")) {
    params["_meta"] = {{protocol::kVersionKey, protocol::kModernRevision},
                       {protocol::kCapabilitiesKey, Json::object()}};
  }
  return {{"jsonrpc", "2.0"}, {"id", ++last_id_}, {"method", method}, {"params", std::move(params)}};
}

bool McpFixture::play_next_command() {
  for (const auto& [id, sandbox_guest] : backend.guests) {
    for (const auto& started : sandbox_guest->commands) {
      if (!played_.insert(started).second) continue;
      play(*started);
      return true;
    }
  }
  return false;
}

protocol::Json McpFixture::exchange(const Json& message) {
  const auto response = std::make_shared<std::optional<protocol::RpcResponse>>();
  session_->receive(message, std::ssize(protocol::dump(message)),
                    {.send = [](const std::string& /*notification*/) {},
                     .finish = [response](auto given) { *response = std::move(given); }});
  server->run();
  while (!*response && play_next_command()) server->run();
  REQUIRE(response->has_value());
  return Json::parse((*response)->text);
}

protocol::Json McpFixture::request(const std::string& method, const Json& params) {
  return exchange(compose(method, params));
}

protocol::Json McpFixture::result(const std::string& method, const Json& params) {
  const auto response = request(method, params);
  CAPTURE(method, response);
  REQUIRE(response.contains("result"));
  return response.at("result");
}

protocol::Json McpFixture::call(const std::string& tool, const Json& arguments) {
  const auto answer = result("tools/call", {{"name", tool}, {"arguments", arguments}});
  CAPTURE(tool, answer);
  REQUIRE_FALSE(answer.value("isError", false));
  return answer.at("structuredContent");
}

ToolRefusal McpFixture::refusal(const std::string& tool, const Json& arguments) {
  const auto answer = result("tools/call", {{"name", tool}, {"arguments", arguments}});
  CAPTURE(tool, answer);
  REQUIRE(answer.value("isError", false));
  const auto text = answer.at("content").at(0).at("text").get<std::string>();
  REQUIRE(text.starts_with('['));
  // The message may hold braces of its own, so the details start at the first that parses.
  auto brace = text.find(" {");
  while (brace != std::string::npos && !Json::accept(text.substr(brace))) brace = text.find(" {", brace + 1);
  return {text, text.substr(1, text.find("] ") - 1),
          brace == std::string::npos ? Json::object() : Json::parse(text.substr(brace))};
}

protocol::Json McpFixture::read(const std::string& uri) {
  return Json::parse(
      result("resources/read", {{"uri", uri}}).at("contents").at(0).at("text").get<std::string>());
}

std::vector<protocol::Json> McpFixture::over_stdio(const std::string& input) {
  folder.write("stdin", input);
  folder.write("stdout", "");
  const Descriptor source(::open((folder / "stdin").c_str(), O_RDONLY | O_CLOEXEC));
  protocol::StdioTransport(*methods_, source.get(),
                           Descriptor(::open((folder / "stdout").c_str(), O_WRONLY | O_CLOEXEC)))
      .serve();
  std::vector<Json> messages;
  std::ifstream output(folder / "stdout");
  for (std::string line; std::getline(output, line);) messages.push_back(Json::parse(line));
  return messages;
}

}  // namespace sandbox::testing

#include "app/setup/insertion.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

std::string with_server(std::string bytes, const std::string& file = "/mcp.json") {
  const app::setup::ClientSettings client{"A client", file, "servers", {{"command", "/bin/it"}}};
  const auto insertion = plan_insertion(client, "sandbox", bytes);
  return insertion ? bytes.insert(insertion->offset, insertion->text) : "nothing to add";
}

TEST_CASE("setup: the server goes into a JSON file, and every other byte stays") {
  const std::string whole =
      "{\n  \"servers\": {\n    \"sandbox\": {\n      \"command\": \"/bin/it\"\n    }\n  }\n}";
  CHECK(with_server("") == whole + "\n");
  CHECK(with_server("{}") == whole);
  CHECK(with_server("{\n  \"servers\": {}\n}") == whole);
  CHECK(with_server("// none yet") == "// none yet\n" + whole + "\n");
  CHECK(with_server(whole) == "nothing to add");
  CHECK(with_server("\xEF\xBB\xBF{\r\n\t\"servers\": {\r\n\t\t\"a\": {}, // mine\r\n\t},\r\n}") ==
        "\xEF\xBB\xBF{\r\n\t\"servers\": {\r\n\t\t\"sandbox\": {\r\n\t\t\t\"command\": \"/bin/it\"\r\n\t\t},"
        "\r\n\t\t\"a\": {}, // mine\r\n\t},\r\n}");
}

TEST_CASE("setup: only the top's own list of servers counts") {
  const auto added = with_server(
      R"({/* "servers": { */ "a": "\"servers\": {", "b": {"servers": {"sandbox": 1}}, "c": [{}]})");
  CHECK(
      environment::parse_json("", added).dump() ==
      R"({"servers":{"sandbox":{"command":"/bin/it"}},"a":"\"servers\": {","b":{"servers":{"sandbox":1}},"c":[{}]})");
}

TEST_CASE("setup: the server goes at the end of a TOML file") {
  const std::string table = "[servers.sandbox]\ncommand = \"/bin/it\"\n";
  CHECK(with_server("", "/c.toml") == table);
  CHECK(with_server("[servers.a]\nb = 1 # mine", "/c.toml") == "[servers.a]\nb = 1 # mine\n\n" + table);
  CHECK(with_server(table, "/c.toml") == "nothing to add");
}

TEST_CASE("setup: a file that cannot take the server is refused with the cause") {
  const auto fault_in = [](const std::string& bytes, const std::string& file = "/mcp.json") -> std::string {
    try {
      return with_server(bytes, file);
    } catch (const environment::BadDocument& fault) {
      return fault.what();
    }
  };
  CHECK(fault_in("{\n\"a\" 1}") == "/mcp.json, line 2: it is not JSON in UTF-8");
  CHECK(fault_in(R"({"servers": []})") == "/mcp.json: 'servers' is not an object with servers by name");
  CHECK(fault_in("[]") == "/mcp.json: 'servers' is not an object with servers by name");
  CHECK(fault_in("nothing") == "/mcp.json, line 1: it is not JSON in UTF-8");
  CHECK(fault_in(R"({"servers": {"sandbox": {"command": "other"}}})").find("another server") !=
        std::string::npos);
  CHECK(fault_in(R"({"servers": {"sandbox": null}})").find("another server") != std::string::npos);
  CHECK(fault_in(R"({"servers": {"sandbox": {"command": "/old/sandbox-mcp"}}})").find("starts /old/") !=
        std::string::npos);
  CHECK(fault_in("servers = {a = {}}", "/c.toml") ==
        "/c.toml: 'servers' is written in a form that cannot be added to");
}

}  // namespace
}  // namespace sandbox::testing

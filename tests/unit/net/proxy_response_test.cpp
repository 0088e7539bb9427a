#include "net/egress/proxy_response.hpp"

#include "tests/support/catch.hpp"

namespace sandbox::net {
namespace {

TEST_CASE("proxy: a response says that its connection closes, however it is cut up") {
  const auto [given, expected] = GENERATE(table<std::string, std::string>({
      {"HTTP/1.1 200 OK\r\nContent-Length: 16\r\n\r\nConnection: body",
       "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 16\r\n\r\nConnection: body"},
      {"HTTP/1.0 204 \nconnection: Keep-Alive\nKeep-Alive: timeout=5\n\n",
       "HTTP/1.0 204 \nConnection: close\r\n\n"},
      {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\n\r\n",
       "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 201 Created\r\nConnection: close\r\n\r\n"},
      {"no status\nConnection: x\n", "no status\nConnection: x\n"},
  }));
  const std::size_t step = GENERATE(1U, 7U, 1000U);
  ClosingResponse response;
  std::string passed;
  for (std::size_t at = 0; at < given.size(); at += step) passed += response.pass(given.substr(at, step));
  CHECK(passed == expected);
}

}  // namespace
}  // namespace sandbox::net

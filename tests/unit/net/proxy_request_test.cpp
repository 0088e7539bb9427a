#include "net/egress/proxy_request.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::net {
namespace {

TEST_CASE("proxy: a trailer that is too long is a bad request") {
  ProxyRequest request;
  REQUIRE(request.read_head("PUT http://origin.test/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"));
  request.read_body("0\r\nX: " + std::string(50'000, 'x'));
  CHECK_THROWS_AS(request.read_body(std::string(20'000, 'x') + "\r\n\r\n"), ProxyRequest::Bad);
}

TEST_CASE("proxy: a head is bounded however it is cut") {
  ProxyRequest request;
  const auto field = "ame: " + std::string(40'000, 'x') + "\r\nN";
  REQUIRE_FALSE(request.read_head("GET http://origin.test/ HTTP/1.1\r\nN" + field));
  CHECK_THROWS_AS(request.read_head(field), ProxyRequest::Bad);
}

TEST_CASE("proxy: a path and a query are passed on as they were written") {
  const std::string target = GENERATE("/a|b/[c]?d={e}^%zz", "/caf\xc3\xa9", "/?to=me@other.test");
  ProxyRequest request;
  REQUIRE(request.read_head("GET HTTP://10.0.0.1.origin.test" + target + " HTTP/1.1\r\n\r\n"));
  CHECK(request.destination().text() == "10.0.0.1.origin.test:80");
  CHECK(request.head_for(std::nullopt).starts_with("GET " + target + " HTTP/1.1\r\n"));
}

TEST_CASE("proxy: a request in a tunnel is for the tunnel's host alone") {
  ProxyRequest request(Destination{"origin.test", 80});
  REQUIRE(request.read_head("GET /a HTTP/1.1\r\nHost: other.test\r\n\r\nGET /b HTTP/1.1\r\n\r\n"));
  CHECK(request.head_for(std::nullopt) ==
        "GET /a HTTP/1.1\r\nHost: origin.test\r\nConnection: close\r\n\r\n");
  CHECK(request.read_body(request.take_unread()).empty());
  CHECK_THROWS_AS(
      ProxyRequest(Destination{"origin.test", 80}).read_head("GET http://other.test/ HTTP/1.1\r\n\r\n"),
      ProxyRequest::Bad);
}

}  // namespace
}  // namespace sandbox::net

#include "docker/engine.hpp"

#include <thread>

#include <sys/socket.h>
#include <sys/un.h>

#include "tests/support/helpers.hpp"

namespace sandbox::docker {
namespace {

using namespace testing;

TEST_CASE("a missing field has its fallback, and one of another type is an error") {
  const auto json =
      parse_json(R"({"text": "a", "nothing": null, "huge": 1e99, "big": 4294967296, "list": [1]})");
  CHECK(field<int>(json, "/nothing", 3) == 3);
  CHECK(field<int>(json, "/text/under", 3) == 3);
  CHECK(field<int>(json, "/list/name", 3) == 3);
  CHECK(field<std::int64_t>(json, "/big") == 4294967296);
  CHECK_THROWS_AS(field<int>(json, "/big"), Error);
  CHECK_THROWS_AS(field<std::int64_t>(json, "/huge"), Error);
  CHECK_THROWS_AS(field<bool>(json, "/text"), Error);
  CHECK_THROWS_AS(field<Strings>(json, "/list"), Error);
  CHECK_THROWS_AS(field(json, "/list", Json::object()), Error);
}

TEST_CASE("JSON may be 64 levels deep, not counting brackets in text") {
  const auto nested = [](std::size_t depth) {
    return parse_json(std::string(depth, '[') + R"("\"[[[\\")" + std::string(depth, ']'));
  };
  CHECK(nested(64).is_array());
  CHECK(nested(65).is_null());
}

TEST_CASE("a request cannot smuggle in a line of its own") {
  const TemporaryFolder folder;
  const auto send = [&](std::string target, std::string name, std::string value) {
    net::fetch(
        {folder / "absent"},
        {.method = "GET", .target = std::move(target), .headers = {{std::move(name), std::move(value)}}});
  };
  CHECK_THROWS_AS(send("/a", "X-A", "b c"), net::TransportError);
  CHECK_THROWS_AS(send("/a", "X-A", "b\r\nX-B: c"), std::invalid_argument);
  CHECK_THROWS_AS(send("/a", "X-A", "b\n"), std::invalid_argument);
  CHECK_THROWS_AS(send("/a", "X-A: b\r\nX-B", "c"), std::invalid_argument);
  CHECK_THROWS_AS(send("/a HTTP/1.1\r\nX-B: c", "X-A", "b"), std::invalid_argument);
}

TEST_CASE("the reason for refusing an upload is heard, though the upload is cut off") {
  const TemporaryFolder folder;
  const Descriptor listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  (folder / "socket").copy(address.sun_path, sizeof address.sun_path - 1);
  REQUIRE(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0);
  REQUIRE(::listen(listener.get(), 1) == 0);
  const std::jthread engine([&] {
    const Descriptor peer(::accept(listener.get(), nullptr, nullptr));
    write_all(peer.get(), "HTTP/1.1 500 No\r\nContent-Length: 23\r\n\r\n{\"message\":\"disk full\"}");
  });

  const auto response =
      net::fetch({folder / "socket"}, {.method = "PUT", .target = "/", .body = std::string(8 * kMiB, 'x')});

  CHECK(complaint(response) == "disk full");
}

}  // namespace
}  // namespace sandbox::docker

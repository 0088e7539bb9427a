#include <thread>

#include <fmt/format.h>
#include <netinet/in.h>

#include "core/os/sockets.hpp"
#include "net/egress/downloads/session.hpp"
#include "net/egress/downloads/source.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

/// Gives each connection on the loopback this answer.
class CannedOrigin {
 public:
  explicit CannedOrigin(const std::string& answer) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* general = reinterpret_cast<sockaddr*>(&address);
    REQUIRE(::bind(listener_.get(), general, size) == 0);
    REQUIRE(::listen(listener_.get(), 4) == 0);
    REQUIRE(::getsockname(listener_.get(), general, &size) == 0);
    place_.port = ntohs(address.sin_port);
    thread_ = std::jthread([this, answer] {
      while (const auto client = os::accept_connection(listener_.get())) {
        ::send(client.get(), answer.data(), answer.size(), MSG_NOSIGNAL);
        ::shutdown(client.get(), SHUT_WR);
        read_all(client.get(), [](std::string_view /*request*/) {});
      }
    });
  }
  CannedOrigin(const CannedOrigin&) = delete;
  CannedOrigin& operator=(const CannedOrigin&) = delete;
  ~CannedOrigin() { ::shutdown(listener_.get(), SHUT_RDWR); }

  const Destination& place() const { return place_; }

 private:
  Descriptor listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  Destination place_{"127.0.0.1"};
  std::jthread thread_;
};

struct BuildingSandbox {
  /// What the sandbox gets for one request.
  std::string fetch(const CannedOrigin& origin, const std::string& path) {
    const auto gateway = std::make_shared<net::Gateway>(
        io, ProxyTerms{.settings = settings,
                       .cache_folder = folder.path(),
                       .read_rules = [this](const auto& take) { take(rules); },
                       .record = [](const Attempt& /*attempt*/, const auto& then) { then(); },
                       .learn = [this](const Destination& place) { learned.push_back(place.text()); },
                       .note_private_files =
                           [this](const auto& then) {
                             rules.has_private_files = can_store;
                             then();
                           }});
    net::wait_for<void>([&](auto done) { gateway->refresh(done); });
    auto [sandbox, proxy] = os::open_socket_pair();
    const std::jthread session([&gateway, &origin, socket = std::move(proxy)]() mutable {
      net::serve_downloads(*gateway, {std::move(socket), origin.place()});
    });
    const Descriptor program = std::move(sandbox);
    write_all(program.get(), fmt::format("GET {} HTTP/1.0\r\n\r\n", path));
    std::string answer;
    read_all(program.get(), [&](std::string_view bytes) { answer += bytes; });
    return answer;
  }

  TemporaryFolder folder;
  Settings settings;
  CannedOrigin files{"HTTP/1.1 200 OK\r\nContent-Length: 6\r\n\r\nsecret"};
  CannedOrigin index{
      fmt::format("HTTP/1.1 302 Found\r\nLocation: http://{}/a\r\n\r\n", files.place().text())};
  NetworkRules rules{.mode = NetworkMode::downloads,
                     .is_building = true,
                     .access = Access::package_manager,
                     .registries = {{index.place(), false}, {files.place(), false}}};
  bool can_store = true;
  Strings learned;
  net::IoThread io;
};

}  // namespace

TEST_CASE_METHOD(BuildingSandbox,
                 "discovery learns the host that it asks, also for a cached file, and no redirect") {
  CHECK(fetch(index, "/a-1.0.tgz").ends_with("secret"));
  CHECK(learned.empty());
  rules.learns = true;
  CHECK(fetch(index, "/a-1.0.tgz").ends_with("secret"));
  CHECK(learned == Strings{index.place().text()});
}

TEST_CASE_METHOD(BuildingSandbox, "a build gets a private file only once that is on record") {
  // The last two come from the cache.
  for (const bool stores : {false, true, false, true}) {
    rules.has_private_files = false;
    can_store = stores;
    CHECK(fetch(files, "/a-1.0.tgz").ends_with("secret") == stores);
    CHECK(rules.has_private_files == stores);
  }
}

TEST_CASE_METHOD(BuildingSandbox, "a registry's head is bounded, however many lines it has") {
  for (const auto& [lines, status] : {std::pair{5'000, "HTTP/1.1 200"}, {10'000, "HTTP/1.1 502"}}) {
    std::string head = "HTTP/1.1 200 OK\r\n";
    for (int line = 0; line < lines; ++line) head += "Line: ab\r\n";
    const CannedOrigin wordy(head + "\r\n");
    rules.registries = {{wordy.place(), false}};
    CHECK(fetch(wordy, "/a").starts_with(status));
  }
}

TEST_CASE_METHOD(BuildingSandbox, "once other code runs, Go modules come from the cache alone") {
  CHECK(fetch(files, "/a.test/@v/v1.0.0.zip").ends_with("secret"));
  rules.access = Access::registries;
  CHECK(fetch(files, "/a.test/@v/v1.0.0.zip").ends_with("secret"));
  CHECK(fetch(files, "/a.test/@v/v1.0.1.zip").starts_with("HTTP/1.1 403"));
}

}  // namespace sandbox::testing

// The input is what a sandbox sends to its proxy: once as a request, and once as the start of a tunnel.
#include "net/egress/proxy_request.hpp"
#include "net/egress/tls_hello.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

using net::ProxyRequest;

struct PassedOn {
  std::string destination;
  std::string head;
  std::string body;
};

/// Nothing unless it is a plain request, which is passed on as far as it goes.
std::optional<PassedOn> pass_on(const Chunks& chunks) try {
  ProxyRequest request;
  std::optional<PassedOn> passed;
  for (const auto chunk : chunks) {
    if (passed) {
      passed->body += request.read_body(chunk);
    } else if (request.read_head(chunk)) {
      if (request.is_connect()) return std::nullopt;
      passed = {request.destination().text(), request.head_for(UpstreamProxy{})};
      passed->body = request.read_body(request.take_unread());
    }
  }
  return passed;
} catch (const ProxyRequest::Bad&) {
  return std::nullopt;
}

void check_request(const Chunks& chunks) {
  const auto passed = pass_on(chunks);
  if (!passed) return;
  require(passed->head.find("\r\n\r\n") == passed->head.size() - 4, "a head ends once");
  const auto whole = passed->head + passed->body;
  const auto again = pass_on({whole});
  require(again && again->destination == passed->destination, "the next proxy reads the same host");
  require(again->head == passed->head, "the next proxy reads the same head");
}

void check_hello(std::string_view input) {
  const auto start = net::read_tls_hello(input.substr(0, input.size() / 2));
  if (start.state != net::TlsHello::State::whole) return;
  const auto all = net::read_tls_hello(input);
  require(all.state == start.state && all.server_name == start.server_name,
          "what follows a hello does not change its name");
}

void check(std::string_view input) {
  check_request(chunks_of(input));
  check_hello(input);
}

const Target target("proxy", check);

}  // namespace
}  // namespace sandbox::fuzz

#include "core/base/base64.hpp"
#include "core/policy/addresses.hpp"
#include "core/policy/hosts.hpp"
#include "core/policy/upstream_proxy.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

std::string verdict(const char* address, const AddressRules& rules = {}, std::uint16_t port = 443) {
  return why_not_dialled(parse_ip(address).value(), port, rules).value_or("dialled");
}

bool reaches(const Strings& entries, const char* place) {
  return allows(entries, parse_destination(place, 443).value());
}

}  // namespace

TEST_CASE("only public addresses are dialled, however an inner one is written") {
  const std::map<std::string, std::vector<const char*>> addresses{
      {"dialled",
       {"203.0.113.7", "172.15.255.255", "172.32.0.0", "100.128.0.0", "2001:db8::1", "64:ff9b::cb00:7107"}},
      {"loopback",
       {"127.0.0.1", "127.255.255.254", "0.0.0.0", "::1", "::", "::ffff:127.0.0.1", "64:ff9b::7f00:1",
        "2002:7f00:1::"}},
      {"private",
       {"10.0.0.1", "172.16.0.0", "172.31.255.255", "192.168.1.1", "100.64.0.1", "fd00::1",
        "::ffff:10.0.0.1"}},
      {"link-local", {"169.254.0.1", "fe80::1", "::ffff:169.254.0.1"}},
      {"reserved", {"224.0.0.1", "255.255.255.255", "198.18.0.1", "ff02::1", "::10.0.0.1", "2001::1"}}};
  for (const auto& [kind, examples] : addresses) {
    for (const auto* address : examples) {
      CAPTURE(address);
      CHECK(contains(verdict(address), kind));
      CHECK(verdict(address, {.is_listed = true}) == "dialled");
    }
  }
}

TEST_CASE("this machine is inner under any address, and the server's own port is never dialled") {
  AddressRules rules{.own_addresses = {parse_ip("203.0.113.7").value()}, .own_port = 8000};
  CHECK(contains(verdict("203.0.113.7", rules), "this machine's own"));
  CHECK(verdict("203.0.113.8", rules, 8000) == "dialled");
  rules.is_listed = true;
  for (const auto* address : {"203.0.113.7", "127.0.0.2", "0.0.0.0", "::1"}) {
    CHECK(verdict(address, rules, 8000) == "it is this server's own port");
    CHECK(verdict(address, rules, 8001) == "dialled");
  }
}

TEST_CASE("a packet filter's ranges pass the addresses that are dialled, and no others") {
  AddressRules rules;
  for (const auto* own : {"203.0.113.9", "2001:db8::9", "192.168.1.9"}) {
    rules.own_addresses.push_back(parse_ip(own).value());
  }
  const auto ranges = public_ranges(rules.own_addresses);
  const std::map<bool, Strings> addresses{
      {true,
       {"203.0.113.8", "169.253.255.255", "169.255.0.0", "172.32.0.0", "223.255.255.255", "2001:db8::8",
        "64:ff9b::cb00:7108", "2002:cb00:7108::1"}},
      {false, {"169.254.0.0",       "169.254.255.255", "fe80::1",
               "febf::1",           "64:ff9b::a9fe:1", "2002:a9fe:1::1",
               "10.0.0.1",          "100.64.0.1",      "172.31.255.255",
               "192.168.1.1",       "fd00::1",         "224.0.0.1",
               "255.255.255.255",   "ff02::1",         "2001::1",
               "4000::1",           "203.0.113.9",     "64:ff9b::cb00:7109",
               "2002:cb00:7109::1", "2001:db8::9"}}};
  for (const auto& [is_public, examples] : addresses) {
    for (const auto& address : examples) {
      CAPTURE(address);
      const auto first = std::ranges::find_if(
          ranges, [ip = parse_ip(address).value()](const auto& it) { return is_in_range(ip, it.range); });
      CHECK((first != ranges.end() && first->is_public) == is_public);
      CHECK((verdict(address.c_str(), rules) == "dialled") == is_public);
    }
  }
}

TEST_CASE("an entry allows its name or the names under it, on its port or the usual two") {
  const Strings entries{"one.test", "*.many.test", "port.test:8443"};
  for (const auto* place :
       {"one.test", "ONE.test.:80", "a.many.test", "a.b.many.test:80", "port.test:8443"}) {
    CHECK(reaches(entries, place));
  }
  for (const auto* place : {"one.test:22", "a.one.test", "none.test", "one.test.other.test", "many.test",
                            "somany.test", "port.test"}) {
    CHECK_FALSE(reaches(entries, place));
  }
  CHECK(covers_entry(entries, "*.a.many.test"));
  CHECK_FALSE(covers_entry(entries, "*.one.test"));
  CHECK_FALSE(reaches({"*.0.1"}, "10.0.0.1"));
  CHECK(names_exactly(entries, {"one.test", 80}));
  CHECK_FALSE(names_exactly(entries, {"a.many.test", 80}));
}

TEST_CASE("an entry has one spelling, and what is no host is refused") {
  CHECK(read_host_entry(" *.One.Test.:080 ") == "*.one.test:80");
  CHECK(read_host_entry("[0:0::1]:80") == "[::1]:80");
  for (const auto* text : {"", "*", "*.", "a.*.test", "http://a.test", "a.test/", "a@b.test", "a.test:0",
                           "a.test:65536", "a b", "::1"}) {
    CHECK(read_host_entry(text) == std::nullopt);
  }
  CHECK(own_names({"localhost:4873", "one.test"}) == "127.0.0.1,::1");
}

TEST_CASE("the server's own proxy is chosen as curl would, and one that cannot be used is not gone round") {
  const Environment variables{{"https_proxy", "secure.test:3128"},
                              {"ALL_PROXY", "http://any.test:8080/"},
                              {"NO_PROXY", " .near.test, 10.0.0.0/8"}};
  CHECK(upstream_proxy_for({"far.test", 443}, false, variables).value().place.text() == "secure.test:3128");
  CHECK(upstream_proxy_for({"far.test", 80}, true, variables).value().place.text() == "any.test:8080");
  for (const auto* host : {"near.test", "a.near.test", "10.1.2.3"})
    CHECK_FALSE(upstream_proxy_for({host, 443}, false, variables));
  CHECK(upstream_proxy_for({"notnear.test", 443}, false, variables));
  CHECK(code_of([] {
          upstream_proxy_for({"far.test", 443}, false, {{"https_proxy", "socks5://a.test:1080"}});
        }) == "UNSUPPORTED");
}

TEST_CASE("the password for the server's own proxy may hold odd characters, escaped or not") {
  const auto proxy =
      upstream_proxy_for({"far.test", 443}, false, {{"https_proxy", "http://me:a@b?#[+%2F%z%@near.test:1"}})
          .value();
  CHECK(proxy.place.text() == "near.test:1");
  CHECK(contains(proxy.authorization, to_base64("me:a@b?#[+/%z%", Base64::standard)));
}

}  // namespace sandbox::testing

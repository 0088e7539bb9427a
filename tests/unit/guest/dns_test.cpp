#include "guest/dns.hpp"

#include "core/base/text.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::guest {
namespace {

using namespace std::string_literals;

std::string dns_question(const testing::Strings& labels, char type = 1) {
  auto packet = "\xab\xcd\1\0\0\1\0\0\0\0\0\0"s;
  for (const auto& label : labels) packet += static_cast<char>(label.size()) + label;
  return packet + "\0\0"s + type + "\0\1"s;
}

TEST_CASE("dns: an answer repeats the question as it was spelt, and leaves out what followed it") {
  auto packet = dns_question({"A", "b"}) + "\0\0\x29\x10\0\0\0\0\0\0\0"s;
  packet[11] = 1;
  const auto query = DnsQuery::read(packet).value();
  CHECK(query.name == "a.b");
  CHECK(to_hex(query.answer(DnsQuery::Outcome::found, 0x7f800001)) ==
        "abcd85800001000100000000014101620000010001c00c000100010000000000047f800001");
  CHECK(to_hex(query.answer(DnsQuery::Outcome::no_such_name)) ==
        "abcd85830001000000000000014101620000010001");
}

TEST_CASE("dns: a question for an IPv6 address gets an empty answer") {
  const auto query = DnsQuery::read(dns_question({"a"}, 28)).value();
  CHECK_FALSE(query.asks_for_ipv4);
  CHECK(to_hex(query.answer(DnsQuery::Outcome::found, 0x7f800001)) ==
        "abcd85800001000000000000016100001c0001");
}

TEST_CASE("dns: a name that could change a request to the proxy is no host") {
  for (const auto& label : {"a b"s, "a\r\nb"s, "a.b"s, "a:1"s, "a\0"s, "\xe9"s}) {
    CHECK(DnsQuery::read(dns_question({label, "test"})).value().name.empty());
  }
}

TEST_CASE("dns: what is cut short, too long or no query is dropped") {
  const auto whole = dns_question({"one", "test"});
  for (std::size_t size = 0; size < whole.size(); ++size) CHECK_FALSE(DnsQuery::read(whole.substr(0, size)));
  const std::string longest(63, 'a');
  CHECK(DnsQuery::read(dns_question({longest, longest, longest, std::string(61, 'a')})));
  CHECK_FALSE(DnsQuery::read(dns_question({longest, longest, longest, std::string(62, 'a')})));
  CHECK_FALSE(DnsQuery::read(dns_question({longest + "a"})));
  CHECK_FALSE(DnsQuery::read(DnsQuery::read(whole).value().answer(DnsQuery::Outcome::found)));
}

}  // namespace
}  // namespace sandbox::guest

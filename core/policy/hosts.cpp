#include "core/policy/hosts.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/policy/addresses.hpp"

namespace sandbox {
namespace {

constexpr std::size_t kMaxNameBytes = 253;

struct Entry {
  explicit Entry(std::string_view text)
      : is_wildcard(text.starts_with("*.")),
        place(parse_destination(text.substr(is_wildcard ? 2 : 0), 0).value_or(Destination{})) {}

  bool covers(const Entry& other) const {
    const bool has_port = place.port == other.place.port || (place.port == 0 && other.place.has_usual_port());
    const bool is_under = other.place.host.ends_with("." + place.host) && !parse_ip(other.place.host);
    const bool is_same = is_wildcard == other.is_wildcard && place.host == other.place.host;
    return has_port && !place.host.empty() && (is_same || (is_wildcard && is_under));
  }

  bool is_wildcard;
  /// Port 0 stands for the usual two.
  Destination place;
};

}  // namespace

std::optional<Destination> parse_destination(std::string_view text, std::uint16_t usual_port) {
  static const RE2 form(
      R"((?:([a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*)\.?|\[([0-9a-f:.]+)\])(?::(\d{1,5}))?)");
  std::string name;
  std::string bracketed;
  std::string digits;
  if (!RE2::FullMatch(to_lower(text), form, &name, &bracketed, &digits) || name.size() > kMaxNameBytes) {
    return std::nullopt;
  }
  const int port = digits.empty() ? usual_port : std::stoi(digits);
  if (!digits.empty() && (port < 1 || port > UINT16_MAX)) return std::nullopt;
  if (!bracketed.empty()) {
    const auto address = parse_ip(bracketed);
    if (!address) return std::nullopt;
    name = host_text(*address);
  }
  return Destination{name, static_cast<std::uint16_t>(port)};
}

std::optional<std::string> read_host_entry(std::string_view text) {
  const Entry entry(trim(text));
  const auto& place = entry.place;
  if (place.host.empty() || (entry.is_wildcard && parse_ip(place.bare_host()))) return std::nullopt;
  return (entry.is_wildcard ? "*." : "") + (place.port == 0 ? place.host : place.text());
}

bool covers_entry(const std::vector<std::string>& entries, const std::string& entry) {
  return std::ranges::any_of(entries,
                             [wanted = Entry(entry)](const auto& one) { return Entry(one).covers(wanted); });
}

bool allows(const std::vector<std::string>& entries, const Destination& destination) {
  return covers_entry(entries, destination.text());
}

bool names_exactly(const std::vector<std::string>& entries, const Destination& destination) {
  return std::ranges::any_of(
      entries, [&](const auto& one) { return one == destination.text() || one == destination.entry(); });
}

std::string own_names(const std::vector<std::string>& entries) {
  std::vector<std::string> names{"localhost", "127.0.0.1", "::1"};
  for (const auto& entry : entries) std::erase(names, Entry(entry).place.bare_host());
  return join(names, ",");
}

}  // namespace sandbox

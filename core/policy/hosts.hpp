#pragma once

#include "core/model/network.hpp"

// Lists of hosts. An entry is `name` or `*.name`, for ports 80 and 443, or either with `:port`.
namespace sandbox {

inline constexpr const char* kHostEntryRule = "name, *.name or name:port, with no scheme or path";

/// Reads `host` or `host:port`. The port is `usual_port` if the text has none.
std::optional<Destination> parse_destination(std::string_view text, std::uint16_t usual_port);

/// The one spelling of an entry, which the functions below take. Nothing if it is none.
std::optional<std::string> read_host_entry(std::string_view text);

/// Whether `entries` allow all that `entry` does.
bool covers_entry(const std::vector<std::string>& entries, const std::string& entry);
bool allows(const std::vector<std::string>& entries, const Destination& destination);
/// With no wildcard, under which anyone may own a name.
bool names_exactly(const std::vector<std::string>& entries, const Destination& destination);

/// For `no_proxy`: the names of the loopback that mean the sandbox itself. One among `entries` means the
/// host.
std::string own_names(const std::vector<std::string>& entries);

}  // namespace sandbox

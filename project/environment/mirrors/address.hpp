#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/model/network.hpp"

namespace sandbox::environment {

/// A registry's URL, with its login taken out.
struct RegistryAddress {
  /// Its `authorization` is the login that the URL had.
  PackageRegistry registry;
  /// Has no sign that needs an escape between quotes, in XML or in a list.
  std::string url;

  /// Whether `other` is at this address or under it.
  bool covers(const RegistryAddress& other) const;
};

/// Nothing unless it is an HTTP or HTTPS URL with no query.
std::optional<RegistryAddress> parse_registry_address(std::string_view text);

/// These give a value for the `Authorization` header, which is empty if they are given nothing.
std::string basic_login(const std::string& user, const std::string& password);
std::string bearer_login(const std::string& token);
/// From `user[:password]`, escaped as in a URL.
std::string url_login(std::string_view login);

}  // namespace sandbox::environment

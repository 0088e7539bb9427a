#pragma once

#include <string>

namespace sandbox {

/// Both in PEM.
struct Certified {
  std::string certificate;
  std::string key;

  bool operator==(const Certified&) const = default;
};

/// A new certificate authority. `owner` goes into its name.
Certified make_authority(const std::string& owner);

/// A server's, for a name or an address without brackets.
Certified certify_host(const Certified& authority, const std::string& host);

}  // namespace sandbox

#pragma once

#include <set>
#include <string>
#include <string_view>

// The two forms in which programs read the authorities that they trust.
namespace sandbox::guest {

/// Each in base64, without line breaks.
using Certificates = std::set<std::string>;

/// Passes over all else in the text, such as a key.
Certificates read_pem(std::string_view text);

std::string as_pem(const Certificates& certificates);

/// A JKS file, with the password that Java's own has: `changeit`.
std::string as_java_key_store(const Certificates& certificates);

}  // namespace sandbox::guest

#pragma once

#include <string>

#include <nlohmann/json.hpp>

#include "core/base/error.hpp"

namespace sandbox::protocol {

/// Ordered, so that a model reads the important fields first.
using Json = nlohmann::ordered_json;

/// Never throws: bytes that are not UTF-8, as a file's name may have, become U+FFFD.
std::string dump(const Json& json, int indent = -1);

/// The member itself, since it may be megabytes; an empty object if it is missing or null.
const Json& member_or_empty(const Json& object, const char* name);

Json details_of(const Error& error);

/// `[CODE] message {details}`
std::string describe(const Error& error);

}  // namespace sandbox::protocol

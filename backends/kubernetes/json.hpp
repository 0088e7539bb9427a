#pragma once

#include "net/transport/json.hpp"

namespace sandbox::kubernetes {

using net::field;
using net::Json;
using net::list_at;
using net::parse_json;
using net::text_at;
using net::UnexpectedValue;

using Strings = std::vector<std::string>;

}  // namespace sandbox::kubernetes

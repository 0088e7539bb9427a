#pragma once

#include "net/transport/json.hpp"

namespace sandbox::docker {

using net::field;
using net::Json;
using net::list_at;
using net::parse_json;
using net::text_at;
using net::UnexpectedValue;

}  // namespace sandbox::docker

#pragma once

#include "app/cli/console.hpp"
#include "protocol/json.hpp"

namespace sandbox::app::cli {

/// In ASCII, so that no text in it can drive a terminal, even at the end of a pipe.
inline void print_json(const protocol::Json& json) {
  out().line(json.dump(2, ' ', true, protocol::Json::error_handler_t::replace));
}

}  // namespace sandbox::app::cli

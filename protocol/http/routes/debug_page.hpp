#pragma once

#include "core/model/settings.hpp"
#include "protocol/http/exchange.hpp"
#include "protocol/http/options.hpp"

namespace sandbox::protocol::http {

Route debug_route(const Settings& settings, const Options& options);

/// For a request without the token, which a browser cannot send as it navigates. The page holds no data, and
/// asks for it. Returns false, having sent nothing, if the request is not for the page.
bool send_sign_in_page(Exchange& exchange, const Options& options);

}  // namespace sandbox::protocol::http

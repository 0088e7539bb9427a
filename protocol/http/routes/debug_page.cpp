#include <fmt/format.h>

#include "core/base/embed.hpp"
#include "core/base/ids.hpp"
#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"

#define PART(file) SANDBOX_FILE(SANDBOX_DEBUG_PAGE_DIR "/" file)

// clang-format off
SANDBOX_EMBED(sandbox_debug_markup, PART("page.html"))
SANDBOX_EMBED(sandbox_debug_styles, PART("layout.css") PART("controls.css") PART("content.css"))
// A script comes after those that it imports.
SANDBOX_EMBED(sandbox_debug_scripts,
              PART("dom.js") PART("server.js") PART("widgets.js") PART("browser.js") PART("form.js")
              PART("presets.js") PART("terminal.js") PART("runs.js") PART("response.js") PART("tools.js")
              PART("diff.js") PART("experiments.js") PART("actors.js") PART("main.js"))
// clang-format on

#undef PART

namespace sandbox::protocol::http {
namespace {

bool is_for_page(const Exchange& exchange) {
  return exchange.path() == "/debug" || exchange.path() == "/debug/";
}

/// The modules as one. They import from each other alone, a line at a time, so the imports can simply go.
std::string joined_scripts() {
  std::string script;
  for (const auto line : split(sandbox_debug_scripts(), '\n')) {
    if (!line.starts_with("import ")) script.append(line).push_back('\n');
  }
  return script;
}

void send_page(Exchange& exchange, int status) {
  const auto nonce = new_uuid();
  // Trusted Types make the browser refuse any text that a script would turn into markup.
  exchange.set_header("Content-Security-Policy",
                      fmt::format("default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; "
                                  "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
                                  "frame-ancestors 'none'; require-trusted-types-for 'script'; "
                                  "trusted-types 'none'",
                                  nonce));
  exchange.set_header("Cache-Control", "no-store");
  exchange.send(
      status, "text/html; charset=utf-8",
      fmt::format(fmt::runtime(sandbox_debug_markup()), fmt::arg("nonce", nonce),
                  fmt::arg("styles", sandbox_debug_styles()), fmt::arg("scripts", joined_scripts())));
}

}  // namespace

bool serve_debug(Exchange& exchange, const Settings& settings, const Options& options) {
  if (!is_for_page(exchange) && exchange.path() != "/debug/settings") return false;
  if (!require_get(exchange)) return true;
  if (!options.has_debug_page) {
    send_problem(exchange, 404, "The debug page is off. Set SANDBOX_MCP_DEBUG_UI_ENABLED=true to serve it.");
  } else if (is_for_page(exchange)) {
    send_page(exchange, 200);
  } else {
    send_json(exchange, 200,
              {{"mcp_path", settings.mcp_path},
               {"profile", name_of(settings.profile)},
               {"version", SANDBOX_MCP_VERSION},
               {"needs_token", options.auth_token.has_value()}});
  }
  return true;
}

bool send_sign_in_page(Exchange& exchange, const Options& options) {
  if (!options.has_debug_page || exchange.method() != "GET" || !is_for_page(exchange)) return false;
  send_page(exchange, 401);
  return true;
}

}  // namespace sandbox::protocol::http

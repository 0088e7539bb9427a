#include <charconv>

#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"
#include "protocol/shapes/run_shapes.hpp"

namespace sandbox::protocol::http {
namespace {

using actors::ReadRun;
using actors::ReadRunEvents;

Result<ReadRunEvents> find_start(const Exchange& exchange) {
  const auto refuse = [](const char* message) {
    return tl::unexpected(Error(ErrorCode::invalid_argument, message));
  };
  ReadRunEvents start{.id = exchange.query("run_id").value_or("")};
  if (start.id.empty()) return refuse("run_id is missing. Use the events_url that run_sandbox returned.");
  const auto last = exchange.header("Last-Event-ID").value_or("");
  if (last.empty()) return start;
  const auto [end, failure] = std::from_chars(last.data(), last.data() + last.size(), start.after);
  if (failure != std::errc() || end != last.data() + last.size() || start.after < 0) {
    return refuse("Last-Event-ID must be the id of an event, such as 12. Leave it out to get every event.");
  }
  return start;
}

bool has_seen_all(actors::Service& service, const ReadRunEvents& start, const Connection& peer) {
  if (start.after == 0) return false;
  // Waiting for the events of a run that goes on would hold back the response's head.
  const auto rest = ask(service, ReadRunEvents{.id = start.id, .after = start.after, .waits = false}, peer);
  return rest && rest->is_over && rest->events.empty();
}

void send_error(EventStream& stream, const Error& error) {
  stream.send("error", dump({{"error", error.message}}));
}

void follow(actors::Service& service, ReadRunEvents next, EventStream& stream) {
  while (true) {
    const auto batch = ask(service, next, stream.connection);
    if (!batch) return send_error(stream, batch.error());
    for (const auto& event : batch->events) {
      if (!stream.send(name_of(event.kind), dump(event_json(*batch, event)), std::to_string(event.id)))
        return;
      next.after = event.id;
    }
    if (batch->is_over || (batch->events.empty() && !stream.comment("waiting"))) return;
  }
}

void send_events(Exchange& exchange, actors::Service& service) {
  const auto start = find_start(exchange);
  // A browser reconnects whenever a stream ends, until it gets this status.
  if (start && has_seen_all(service, *start, exchange.connection())) return exchange.send(204, "", "");
  exchange.send_events([&service, start](EventStream& stream) {
    if (!stream.comment("ok")) return;
    if (!start) return send_error(stream, start.error());
    follow(service, *start, stream);
  });
}

void send_status(Exchange& exchange, actors::Service& service, const std::string& id) {
  const auto run = ask(service, ReadRun{id}, exchange.connection());
  if (!run) return send_problem(exchange, run.error());
  exchange.set_header("Cache-Control", "no-store");
  send_json(exchange, 200, run_json(*run));
}

}  // namespace

bool serve_runs(Exchange& exchange, const std::string& mcp_path, actors::Service& service) {
  const auto base = mcp_path + (mcp_path.ends_with('/') ? "" : "/");
  const auto events = base + "events";
  const auto runs = base + "runs/";
  const auto& path = exchange.path();
  if (path != events && !path.starts_with(runs)) return false;
  if (!require_get(exchange)) return true;
  if (path == events) {
    send_events(exchange, service);
  } else {
    send_status(exchange, service, path.substr(runs.size()));
  }
  return true;
}

}  // namespace sandbox::protocol::http

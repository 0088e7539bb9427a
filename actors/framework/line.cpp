#include "actors/framework/line.hpp"

namespace sandbox::actors {

Line::Place Line::join(Actor& self, std::stop_token cancellation) {
  // Calls that were cancelled no longer count against their client's limits, so they must hold nothing.
  for (const auto& ticket : tickets_) {
    if (ticket && ticket->caller().cancellation.stop_requested()) ticket->fail(cancelled_call());
  }
  tickets_.emplace_back();
  if (tickets_.size() == 1) return {*this, std::nullopt};
  auto [call, ticket] = self.expect<Done>({.cancellation = std::move(cancellation)});
  tickets_.back() = std::move(ticket);
  return {*this, std::move(call)};
}

// NOLINTNEXTLINE(bugprone-exception-escape): a ticket only sends a message.
Line::Place::~Place() {
  if (line_ == nullptr) return;
  auto& tickets = line_->tickets_;
  tickets.erase(entry_);
  if (!tickets.empty() && tickets.front()) (*tickets.front())(Done{});
}

Task<> Line::Place::reach_front() {
  if (call_) co_await *call_;
}

Error cancelled_call() { return {ErrorCode::invalid_state_transition, "The call was cancelled."}; }

}  // namespace sandbox::actors

#include "actors/framework/line.hpp"

namespace sandbox::actors {

Line::Place Line::join(Actor& self, const std::string& key, std::stop_token cancellation,
                       bool shares_failure) {
  Place place(entries_, entries_.emplace(key, Entry{.shares_failure = shares_failure}));
  const auto first = entries_.lower_bound(key);
  if (first == place.entry_) return place;
  // Calls that were cancelled no longer count against their client's limits, so they must hold nothing.
  for (auto ahead = first; ahead != place.entry_; ++ahead) {
    const auto& ticket = ahead->second.ticket;
    if (ticket && ticket->caller().cancellation.stop_requested()) ticket->fail(cancelled_call());
  }
  std::tie(place.call_, place.entry_->second.ticket) =
      self.expect<Done>({.cancellation = std::move(cancellation)});
  return place;
}

Task<Line::Place> Line::pass(Actor& self, const std::string& key, bool shares_failure) {
  auto place = join(self, key, {}, shares_failure);
  co_await place.reach_front();
  co_return place;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a ticket only sends a message.
Line::Place::~Place() {
  if (entries_ == nullptr) return;
  const auto left = entries_->extract(entry_);
  const auto [first, end] = entries_->equal_range(left.key());
  if (first != end && first->second.ticket) (*first->second.ticket)(Done{});
}

void Line::Place::share_failure(const Error& error) const {
  const auto end = entries_->upper_bound(entry_->first);
  for (auto behind = std::next(entry_); behind != end && behind->second.shares_failure; ++behind) {
    behind->second.ticket->fail(error);
  }
}

Task<> Line::Place::reach_front() {
  if (call_) co_await *call_;
}

Error cancelled_call() { return {ErrorCode::invalid_state_transition, "The call was cancelled."}; }

}  // namespace sandbox::actors

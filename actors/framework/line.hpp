#pragma once

#include <list>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Lets an actor's flows through one at a time, in the order in which they joined. A mailbox alone would not,
/// since other messages are handled while a flow waits.
class Line {
  /// Each but the first has a ticket, whose answer lets it through.
  using Tickets = std::list<std::optional<Reply<Done>>>;

 public:
  /// Dropping it leaves the line.
  class Place {
   public:
    Place(Place&& other) noexcept
        : line_(std::exchange(other.line_, nullptr)), entry_(other.entry_), call_(std::move(other.call_)) {}
    ~Place();

    /// Throws if it was turned away first.
    Task<> reach_front();
    /// To fail it turns this place away. Nothing if it was first from the start.
    std::optional<Reply<Done>> ticket() const { return *entry_; }

   private:
    friend class Line;
    Place(Line& line, std::optional<Pending<Done>> call)
        : line_(&line), entry_(std::prev(line.tickets_.end())), call_(std::move(call)) {}

    Line* line_;
    Tickets::iterator entry_;
    std::optional<Pending<Done>> call_;
  };

  Place join(Actor& self, std::stop_token cancellation = {});
  bool empty() const { return tickets_.empty(); }

 private:
  Tickets tickets_;
};

/// For a call whose client has given up on it.
Error cancelled_call();

}  // namespace sandbox::actors

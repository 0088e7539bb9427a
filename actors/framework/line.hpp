#pragma once

#include <map>

#include "actors/framework/actor.hpp"

namespace sandbox::actors {

/// Lets those of an actor's flows that have the same key through one at a time, in the order in which they
/// joined. A mailbox alone would not, since other messages are handled while a flow waits.
class Line {
  struct Entry {
    /// Each but the first has one, whose answer lets it through.
    std::optional<Reply<Done>> ticket;
    bool shares_failure = false;
  };
  using Entries = std::multimap<std::string, Entry>;

 public:
  /// Dropping it leaves the line.
  class Place {
   public:
    Place(Place&& other) noexcept
        : entries_(std::exchange(other.entries_, nullptr)),
          entry_(other.entry_),
          call_(std::move(other.call_)) {}
    ~Place();

    /// Throws if it was turned away first.
    Task<> reach_front();
    /// To fail it turns this place away. Nothing if it was first from the start.
    std::optional<Reply<Done>> ticket() const { return entry_->second.ticket; }
    /// Turns away those behind it, up to the first that did not join with `shares_failure`.
    void share_failure(const Error& error) const;

   private:
    friend class Line;
    Place(Entries& entries, Entries::iterator entry) : entries_(&entries), entry_(entry) {}

    Entries* entries_;
    Entries::iterator entry_;
    std::optional<Pending<Done>> call_;
  };

  Place join(Actor& self, const std::string& key, std::stop_token cancellation = {},
             bool shares_failure = false);
  /// Joins, and waits for the front.
  Task<Place> pass(Actor& self, const std::string& key, bool shares_failure = false);

 private:
  Entries entries_;
};

/// For a call whose client has given up on it.
Error cancelled_call();

}  // namespace sandbox::actors

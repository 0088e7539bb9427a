#pragma once

#include "core/base/ids.hpp"
#include "protocol/http/mailbox.hpp"
#include "protocol/mcp/session.hpp"

namespace sandbox::protocol::http {

struct Client {
  std::shared_ptr<Session> session;
  /// For its GET stream. Null if it has no session id, and lasts for one POST.
  std::shared_ptr<Mailbox> news;
};

/// Those that have sent `initialize`, by session id. One is in use while a request holds it.
class Clients {
 public:
  explicit Clients(std::size_t capacity) : capacity_(capacity) {}

  /// When full, forgets the one that has been unused the longest: few clients end their sessions.
  std::string add(std::shared_ptr<Client> client) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= capacity_) {
      entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) {
        return std::pair(entry.second.is_in_use(), entry.second.last_used);
      }));
    }
    return entries_.emplace(new_uuid(), Entry{std::move(client), Clock::now()}).first->first;
  }

  /// Null if there is none.
  std::shared_ptr<Client> find(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(id);
    if (found == entries_.end()) return nullptr;
    found->second.last_used = Clock::now();
    return found->second.client;
  }

  void remove(const std::string& id) {
    const std::scoped_lock lock(mutex_);
    entries_.erase(id);
  }

  void expire() {
    const std::scoped_lock lock(mutex_);
    const auto now = Clock::now();
    for (auto& [id, entry] : entries_) {
      if (entry.is_in_use()) entry.last_used = now;
    }
    std::erase_if(entries_, [&](const auto& entry) { return now - entry.second.last_used > kLifetime; });
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Long, since not every client starts a new session when it is told that its own has ended.
  static constexpr auto kLifetime = std::chrono::hours(24);

  struct Entry {
    std::shared_ptr<Client> client;
    Clock::time_point last_used;

    bool is_in_use() const { return client.use_count() > 1; }
  };

  std::size_t capacity_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace sandbox::protocol::http

#pragma once

#include <mutex>
#include <vector>

#include "core/model/network.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::net {

/// A connection that a change of the rules may end.
class Reviewed {
 public:
  virtual ~Reviewed() = default;
  /// Closes it unless these rules allow it.
  virtual void review(const NetworkRules& rules) = 0;
};

/// What the connections of one sandbox share. Safe from any thread, but for `watch`.
class Gateway : public std::enable_shared_from_this<Gateway> {
 public:
  Gateway(IoThread& io, ProxyTerms terms) : io_(io), terms_(std::move(terms)) {}

  IoThread& io() const { return io_; }
  const ProxyTerms& terms() const { return terms_; }

  /// As they were last read.
  std::shared_ptr<const NetworkRules> rules() const;
  /// Reads them anew, has each connection reviewed, and then calls `done` on the I/O thread.
  void refresh(std::function<void()> done);
  /// While any such connection lives, the rules are read every second, since another server may change them.
  void watch(std::weak_ptr<Reviewed> connection);

 private:
  void adopt(NetworkRules rules);
  void poll();

  IoThread& io_;
  ProxyTerms terms_;
  mutable std::mutex mutex_;
  std::shared_ptr<const NetworkRules> rules_ = std::make_shared<NetworkRules>();
  std::vector<std::weak_ptr<Reviewed>> connections_;
  bool is_polling_ = false;
};

}  // namespace sandbox::net

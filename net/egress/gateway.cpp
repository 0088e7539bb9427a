#include "net/egress/gateway.hpp"

namespace sandbox::net {

std::shared_ptr<const NetworkRules> Gateway::rules() const {
  const std::scoped_lock lock(mutex_);
  return rules_;
}

void Gateway::refresh(std::function<void()> done) {
  terms_.read_rules([self = shared_from_this(), done = std::move(done)](NetworkRules rules) mutable {
    // Moved, so that what `done` holds ends on the I/O thread.
    self->io_.post([self, rules = std::move(rules), done = std::move(done)] {
      self->adopt(rules);
      done();
    });
  });
}

void Gateway::adopt(NetworkRules rules) {
  const auto before = this->rules();
  // Rules that could not be read allow nothing.
  if (rules.read_at == 0) rules.read_at = before->read_at;
  if (rules.read_at < before->read_at) return;
  const auto now = std::make_shared<const NetworkRules>(std::move(rules));
  {
    const std::scoped_lock lock(mutex_);
    rules_ = now;
  }
  if (now->is_like(*before)) return;
  for (const auto& weak : connections_) {
    if (const auto connection = weak.lock()) connection->review(*now);
  }
}

void Gateway::watch(std::weak_ptr<Reviewed> connection) {
  connections_.push_back(std::move(connection));
  if (!is_polling_) poll();
}

void Gateway::poll() {
  std::erase_if(connections_, [](const auto& weak) { return weak.expired(); });
  is_polling_ = !connections_.empty();
  if (!is_polling_) return;
  io_.post_after(std::chrono::seconds(1),
                 [self = shared_from_this()] { self->refresh([self] { self->poll(); }); });
}

}  // namespace sandbox::net

#pragma once

#include <atomic>
#include <cstdint>

namespace sandbox::protocol::http {

/// A limit on something that all connections draw on. It must outlive its shares.
class Quota {
 public:
  /// Gives back what it took when it ends.
  class Share {
   public:
    explicit Share(Quota& quota) : quota_(quota) {}
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { quota_.left_ += amount_; }

    /// Takes nothing if there is not enough.
    bool grow_to(std::int64_t amount) {
      const auto more = amount - amount_;
      auto left = quota_.left_.load();
      do {
        if (left < more) return false;
      } while (!quota_.left_.compare_exchange_weak(left, left - more));
      amount_ = amount;
      return true;
    }

   private:
    Quota& quota_;
    std::int64_t amount_ = 0;
  };

  explicit Quota(std::int64_t limit) : left_(limit) {}

 private:
  std::atomic<std::int64_t> left_;
};

}  // namespace sandbox::protocol::http

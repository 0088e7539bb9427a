#pragma once

#include <cstdint>
#include <string>

// Deleting rows takes room in the database's log before it frees any. So the state directory holds some room
// back, for a prune on a full disk.
namespace sandbox::store {

/// Holds back 16 MB, or an eighth of what is free if that is less. Never fails.
void keep_reserve(const std::string& state_directory, std::int64_t at_least = 0);

/// Frees that room while it lives, and then takes back as much of it as there is.
class BorrowedReserve {
 public:
  explicit BorrowedReserve(std::string state_directory);
  BorrowedReserve(const BorrowedReserve&) = delete;
  BorrowedReserve& operator=(const BorrowedReserve&) = delete;
  ~BorrowedReserve() { keep_reserve(state_directory_, bytes_); }

 private:
  std::string state_directory_;
  std::int64_t bytes_ = 0;
};

}  // namespace sandbox::store

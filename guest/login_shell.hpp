#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>

#include "guest/setup.hpp"

namespace sandbox::guest {

inline constexpr std::array kBashPaths{"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"};

/// The variables that a user's login shell exports, which is where many images and installers put a tool on
/// the `PATH`. The first command that needs them asks the shell, and leaves the answer in memory that it
/// shares with the guest. So the guest never waits, and no value reaches a disk.
class LoginVariables {
 public:
  /// Null where the shell has no start-up files. The same one comes back until those files change, or
  /// the variables that the shell is `given`, which it hands back among its own. With `may_be_stale`, any
  /// earlier answer will do.
  static std::shared_ptr<LoginVariables> of(uid_t user, const Variables& given, bool may_be_stale);

  /// Call it in a command's own process, as its user and with its variables, since it may block.
  Variables get();

  /// What the shell has answered, if it has.
  std::optional<std::string_view> known_answer() const;

 private:
  enum class State { unknown, filling, known };
  std::atomic<State> state_ = State::unknown;
  std::size_t size_ = 0;
  std::array<char, std::size_t{256} * 1024> text_;
};

}  // namespace sandbox::guest

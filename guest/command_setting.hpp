#pragma once

#include "guest/login_shell.hpp"
#include "guest/setup.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::guest {

/// A command's home, variables and cores. The guest makes it, and the command's own process applies it.
class CommandSetting {
 public:
  /// Makes a home for a user who has none.
  CommandSetting(const wire::Run& request, const Setup& setup, const Account& account);

  /// Call it as the command's user. It may block.
  void apply() const;

  /// The same for two that have the same effect. Nothing if `apply` would block.
  std::optional<std::string> describe() const;

 private:
  const wire::Run& request_;
  const Setup& setup_;
  /// All but the job's own, and those that only a login shell sets.
  Variables variables_;
  /// Without what a login shell adds.
  std::string path_;
  std::shared_ptr<LoginVariables> login_;
};

/// `script` for a login shell, whose profile would otherwise replace the `PATH` that `apply` has set.
std::string keeping_path(const std::string& script);

}  // namespace sandbox::guest

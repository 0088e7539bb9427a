#pragma once

#include <future>

#include "backends/host/bubblewrap.hpp"
#include "backends/host/cgroup.hpp"
#include "backends/host/folder.hpp"
#include "backends/host/secrets.hpp"

// With `view.cpp` and the guest's `on_host.cpp`, this decides all that a sandbox with no daemon may do.
namespace sandbox::host {

/// What stays hidden in the folders that a layout shows, as they are now.
struct Secrets {
  /// One for each lent folder. Null where nothing is searched for.
  std::vector<std::shared_ptr<const SecretFinder::Found>> in_lent;
  /// Absolute.
  std::set<std::string> in_shown;

  bool operator==(const Secrets&) const = default;
};

Secrets find_secrets(const Layout& layout, const SandboxRef& ref, SecretFinder& finder);

struct Start {
  const SandboxRef& ref;
  const SandboxFolder& folder;
  const Layout& layout;
  /// They are searched for while the folder is readied.
  const std::shared_future<Secrets>& secrets;
  const Cgroup& cgroup;
  const Bubblewrap& bubblewrap;
  /// The guest's program.
  const std::string& guest;
  /// Otherwise a lent folder is copied.
  bool uses_overlays = true;
};

struct PreparedStart {
  /// It starts the sandbox.
  Strings program;
  /// Makes the files that only commands need. On a first start, that can wait until the program runs.
  std::function<void()> furnish;
};

/// Readies the folder of a sandbox that is not running. The result refers to `start`.
PreparedStart prepare_start(const Start& start);

}  // namespace sandbox::host

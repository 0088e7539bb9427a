#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "backends/host/hardening.hpp"
#include "core/backend/confinement.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::host {

/// Starts sandboxes, and reaches their guests. Safe from several threads.
class Launcher {
 public:
  struct Started {
    /// Its guest has answered, and has had no hello.
    std::shared_ptr<net::Channel> channel;
    Secrets secrets;
    Strings warnings;
  };

  Launcher(const Settings& settings, GuestPrograms guests, net::IoThread& io)
      : settings_(settings), guests_(std::move(guests)), io_(io) {}

  /// The sandbox takes the folder's `lock` over. It stops if its channel closes before a hello. `meanwhile`
  /// is for a first start, and is called once, while bubblewrap is at work.
  Started start(const SandboxRef& ref, const SandboxFolder& folder, const Layout& layout, Descriptor lock,
                std::function<void()> meanwhile = {});
  /// Null if no guest listens.
  std::shared_ptr<net::Channel> reach(const SandboxFolder& folder);

  Secrets secrets_of(const Layout& layout, const SandboxRef& ref) {
    return find_secrets(layout, ref, finder_);
  }
  Bubblewrap bubblewrap();

 private:
  std::string place_guest();
  std::shared_ptr<net::Duplex> adopt(Descriptor socket);
  /// Gives a connection that the guest is to take.
  static Descriptor start_keeper(const Start& start, const Strings& program, Descriptor lock,
                                 const std::function<void()>& meanwhile);
  /// Throws with what bubblewrap said.
  std::shared_ptr<net::Channel> await_guest(const Start& start, Descriptor socket);

  const Settings& settings_;
  GuestPrograms guests_;
  net::IoThread& io_;
  SecretFinder finder_;
  /// Learned from the first sandbox that has a lent folder.
  std::atomic<bool> overlays_fail_ = false;
  std::mutex mutex_;
  std::optional<Bubblewrap> bubblewrap_;
  std::string guest_path_;
};

/// As engines name it.
std::string_view own_architecture();

}  // namespace sandbox::host

#pragma once

#include "docker/engine.hpp"
#include "guest/shared/descriptor.hpp"

// A sandbox is paused while it is copied. Nobody else's pause is ever ended.
namespace sandbox::docker {

/// Tells all servers of the state directory that a copy is under way. It is a locked file, so one that is
/// there and not locked was left by a server that died.
class CopyMark {
 public:
  CopyMark(const Settings& settings, const SandboxRef& ref);
  ~CopyMark();

 private:
  std::string path_;
  Descriptor file_;
};

/// The engine's answer about the container, once it is not paused. Waits for a live server's copy, and ends
/// a dead one's. Throws if the pause lasts.
net::HttpResponse inspect_unpaused(Engine& engine, const SandboxRef& ref);

void remove_copy_mark(const Settings& settings, const std::string& experiment_id);

}  // namespace sandbox::docker

#pragma once

#include "docker/hardening.hpp"

// Makes, names and removes containers, and takes over those of mcp-sandboxd.
namespace sandbox::docker {

/// Sets the id in `ref.sandbox`, and with an identifier the name. Returns the engine's warnings.
std::vector<std::string> create_container(Engine& engine, const Json& request, SandboxRef& ref);

net::HttpResponse create_volume(Engine& engine, const SandboxRef& ref, const std::string& name);

/// A container that only carries files. One that cannot be removed goes with its experiment.
class Courier {
 public:
  Courier(Engine& engine, const Json& request, const std::string& action);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;
  ~Courier();

  const std::string& id() const { return id_; }
  /// Removes it now, and throws if that fails.
  void dismiss();

 private:
  Engine& engine_;
  std::string id_;
};

/// Commits the container's files to an image. Its processes are paused meanwhile, and otherwise left alone.
Inheritance inherit_from(Engine& engine, const std::string& container_id, const SandboxRef& heir);

/// Removes the container that was taken over, and gives the heir its name. Since the heir may by then hold
/// the only copy of the files, a failure is only a warning.
void succeed(Engine& engine, const std::string& container_id, SandboxRef& heir,
             std::vector<std::string>& warnings);

/// As `Backend::remove`.
void remove_object(Engine& engine, const EngineObject& object);

}  // namespace sandbox::docker

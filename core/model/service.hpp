#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/names.hpp"
#include "core/model/sandbox.hpp"

namespace sandbox {

enum class ServiceStatus { starting, ready, not_ready, stopped, ended };
constexpr auto names_of(ServiceStatus /*tag*/) {
  return std::array{"STARTING", "READY", "NOT_READY", "STOPPED", "ENDED"};
}

/// A program beside the sandbox, such as a database. It has a container of its own, in the sandbox's network.
struct SideService {
  struct Port {
    /// Where the service listens.
    std::uint16_t target = 0;
    /// Leads there too. It is the same unless a compose file publishes another.
    std::uint16_t published = 0;
  };
  /// A file or a folder that is copied from the workspace before the first start.
  struct Mount {
    std::string source;
    std::string target;
  };

  std::string name;
  std::string image;
  /// `NAME=value`.
  std::vector<std::string> variables;
  /// In place of the image's. Once there is a container, `entrypoint` has all the words.
  std::optional<std::vector<std::string>> entrypoint;
  std::vector<std::string> command;
  /// A program and its arguments, which succeed once it is ready. Nothing for the image's health check.
  std::optional<std::vector<std::string>> ready;
  /// It gets so much longer for that.
  std::int64_t start_seconds = 0;
  std::string user;
  std::string workdir;
  /// Other host names that it has.
  std::vector<std::string> aliases;
  std::vector<std::string> depends_on;
  std::vector<Port> ports;
  std::vector<Mount> mounts;

  std::optional<Sandbox> container;
  /// Runs its program, and has its log. Empty if that was never started.
  std::string job_id;
  /// As its creation left it. `Experiment::status_of` tells how it is now.
  ServiceStatus status = ServiceStatus::starting;
  /// Those that it listened on then.
  std::vector<std::uint16_t> open_ports;
  /// Sentences, if it did not get ready.
  std::string failure;
};

/// The name of what a snapshot holds of a service.
inline std::string part_of_snapshot(const std::string& snapshot_id, const SideService& service) {
  return snapshot_id + "." + service.name;
}
inline std::string snapshot_of_part(const std::string& name) { return name.substr(0, name.find('.')); }

}  // namespace sandbox

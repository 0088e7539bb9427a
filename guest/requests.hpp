#pragma once

#include <map>
#include <memory>

#include "guest/command.hpp"
#include "guest/file_streams.hpp"
#include "guest/quiet_folders.hpp"
#include "guest/start_counter.hpp"
#include "guest/tripwires.hpp"
#include "guest/waiting_shell.hpp"

namespace sandbox::guest {

/// What all channels to one guest share.
struct GuestState {
  std::optional<Setup> setup;
  Tripwires tripwires;
  StartCounter starts;
  /// By job id.
  std::map<std::string, std::shared_ptr<Command>> commands;
  WaitingShell waiting_shell;
  QuietFolders quiet_folders;
  Stock stock;
  /// By inode: the last time that a server was told while the file was mapped for writing.
  std::map<std::uint64_t, std::int64_t> last_seen_mapped_ns;
  std::vector<pid_t> relays;
  std::uint64_t terminals_opened = 0;
  /// Until its hello.
  bool is_spare = false;
  bool is_leaving = false;

  /// Whether the sandbox has no process but the guest's own.
  bool is_alone() const;
};

/// Starts the request that an `open` frame carries.
std::unique_ptr<Stream> open_stream(std::string_view payload, GuestState& state);

}  // namespace sandbox::guest

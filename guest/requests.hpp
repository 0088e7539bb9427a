#pragma once

#include <map>
#include <memory>

#include "guest/command.hpp"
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
  std::uint64_t terminals_opened = 0;
  /// Until its hello.
  bool is_spare = false;
};

/// Starts the request that an `open` frame carries.
std::unique_ptr<Stream> open_stream(std::string_view payload, GuestState& state);

}  // namespace sandbox::guest

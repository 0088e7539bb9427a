#pragma once

#include "core/backend/guest.hpp"

namespace sandbox {

struct WindowSize {
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;
};

struct TerminalWish {
  /// Says what to run, where and as whom. With neither a command nor an `argv`, it is the image's shell.
  Job job;
  /// Asks for a pseudo-terminal, which has one stream of output. Without it, the program gets three pipes.
  std::optional<WindowSize> window;
  /// Called on an I/O thread, when `has_room` may have turned true.
  std::function<void()> input_taken;
};

/// A program that a person attends. It keeps the sandbox awake, and cannot be resumed: once this handle or
/// its channel is gone, its whole tree gets HUP, and KILL a second later. No method blocks.
class Terminal : public RunningCommand {
 public:
  static constexpr std::size_t kMaxInputBytes = std::size_t{64} * 1024;

  virtual bool has_room() const = 0;
  /// Only while there is room, and at most `kMaxInputBytes`.
  virtual void write(std::string input) = 0;
  /// A pseudo-terminal ignores this, having a key for it.
  virtual void end_input() = 0;
  virtual void resize(WindowSize window) = 0;
};

}  // namespace sandbox

#pragma once

#include <deque>
#include <vector>

#include <poll.h>

#include "guest/account.hpp"
#include "guest/shared/frames.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {

/// The way from a person to their command: a pseudo-terminal, or for a window of no size, a pipe.
class Terminal {
 public:
  Terminal(const wire::Window& window, const Account& owner);

  bool is_pty() const { return is_pty_; }
  /// The command's input, and of a pseudo-terminal, its output too.
  int far_end() const { return far_end_.get(); }
  /// Where a pseudo-terminal's output is read.
  Descriptor open_output() const;
  /// The command has its own copy of the far end now.
  void started();

  /// Takes input, its end, or a new size.
  void receive(const wire::Frame& frame);
  /// For an agent, which knows what it has typed.
  void stop_echo() const;
  /// As a keyboard would, on a pseudo-terminal.
  void type(const wire::Typing& typing);
  /// How many chunks the command has not taken yet.
  std::size_t backlog() const { return input_.size(); }
  void close();

  void watch(std::vector<pollfd>& descriptors) const;
  void write_input();

 private:
  void open_pty();
  void resize(const wire::Window& window) const;

  bool is_pty_;
  Descriptor near_end_;
  Descriptor far_end_;
  std::deque<std::string> input_;
  bool has_input_ended_ = false;
};

}  // namespace sandbox::guest

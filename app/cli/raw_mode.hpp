#pragma once

#include <array>
#include <csignal>

#include <termios.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::app::cli {

/// While this lives, each key on standard input arrives as it is, Ctrl-C included. There is one at most.
class RawMode {
 public:
  RawMode() {
    ::tcgetattr(STDIN_FILENO, &usual);
    raw = usual;
    ::cfmakeraw(&raw);
    for (const int signal : kFatal) std::signal(signal, restore_and_die);
    // The person's shell takes the terminal back from a program that was stopped.
    std::signal(SIGCONT, [](int /*signal*/) { ::tcsetattr(STDIN_FILENO, TCSANOW, &raw); });
    ::tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawMode(const RawMode&) = delete;
  RawMode& operator=(const RawMode&) = delete;
  ~RawMode() {
    std::signal(SIGCONT, SIG_DFL);
    restore();
    for (const int signal : kFatal) std::signal(signal, SIG_DFL);
  }

  /// For when a program had no chance to: it leaves the second screen, shows the cursor, and turns off
  /// colours, the mouse, marked pastes and the keys' other codes.
  static void reset_screen() {
    write_all(STDOUT_FILENO,
              "\x1b[?1047l\x1b[?25h\x1b[0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?2004l\x1b[?"
              "1l\x1b>\r\n");
  }

 private:
  /// Beside those of `Interrupts`.
  static constexpr std::array kFatal{SIGQUIT, SIGABRT, SIGALRM, SIGUSR1, SIGUSR2};

  static void restore() {
    // What was meant for the sandbox, or answers a query of its, must not reach the person's own shell.
    ::tcflush(STDIN_FILENO, TCIFLUSH);
    ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  }

  static void restore_and_die(int signal) {
    restore();
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }

  static inline termios usual{};
  static inline termios raw{};
};

}  // namespace sandbox::app::cli

#include "guest/terminal.hpp"

#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <sys/ioctl.h>
#include <termios.h>

namespace sandbox::guest {

Terminal::Terminal(const wire::Window& window, const Account& owner) : is_pty_(window.rows > 0) {
  if (is_pty_) {
    open_pty();
    resize(window);
  } else {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) refuse_with_errno("cannot make a pipe");
    far_end_ = Descriptor(ends[0]);
    near_end_ = Descriptor(ends[1]);
    ::fcntl(near_end_.get(), F_SETFL, O_NONBLOCK);
  }
  hand_over(far_end(), owner);
}

void Terminal::open_pty() {
  constexpr int kFlags = O_RDWR | O_NOCTTY | O_CLOEXEC;
  near_end_ = Descriptor(::posix_openpt(kFlags | O_NONBLOCK));
  std::array<char, 64> name{};
  if (near_end_ && ::unlockpt(near_end_.get()) == 0 &&
      ::ptsname_r(near_end_.get(), name.data(), name.size()) == 0) {
    far_end_ = Descriptor(::open(name.data(), kFlags));
  }
  termios modes{};
  if (!far_end_ || ::tcgetattr(far_end(), &modes) != 0) refuse_with_errno("cannot open a terminal");
  // Backspace then erases a character, not a byte.
  modes.c_iflag |= IUTF8;
  ::tcsetattr(far_end(), TCSANOW, &modes);
}

Descriptor Terminal::open_output() const {
  Descriptor output(::fcntl(near_end_.get(), F_DUPFD_CLOEXEC, 0));
  if (!output) refuse_with_errno("cannot open a terminal");
  return output;
}

void Terminal::started() {
  // A pseudo-terminal stays open, for a command that closes its streams and then opens /dev/tty.
  if (!is_pty_) far_end_ = Descriptor();
}

void Terminal::receive(const wire::Frame& frame) {
  if (frame.type == wire::FrameType::end) has_input_ended_ = true;
  if (frame.type == wire::FrameType::resize) resize(wire::decode<wire::Window>(frame.payload));
  if (frame.type != wire::FrameType::data) return;
  if (input_.size() >= wire::kWindow) throw Refusal("it was sent input beyond the window");
  input_.push_back(frame.payload);
}

void Terminal::stop_echo() const {
  termios modes{};
  if (::tcgetattr(far_end(), &modes) != 0) return;
  modes.c_lflag &= ~static_cast<tcflag_t>(ECHO);
  ::tcsetattr(far_end(), TCSANOW, &modes);
}

void Terminal::type(const wire::Typing& typing) {
  constexpr char kControlC = 3;
  constexpr char kControlD = 4;
  constexpr std::size_t kLongestLine = 4095;
  termios modes{};
  if (::tcgetattr(far_end(), &modes) != 0) throw Refusal("the job has ended");
  const bool takes_lines = (modes.c_lflag & ICANON) != 0;
  std::string keys;
  for (auto rest = typing.text; !rest.empty();) {
    const bool is_whole = rest.find('\n') != std::string::npos;
    auto line = take_until('\n', rest);
    if (takes_lines && line.size() > kLongestLine)
      throw Refusal("a terminal would cut a line of over 4095 bytes; break it, or save it in a file");
    // Enter is a carriage return, which is all that some prompts take.
    keys += is_whole && !line.ends_with('\r') ? line + '\r' : line;
  }
  // The first one only hands over a line that has begun.
  if (typing.is_end) keys.append(takes_lines && !keys.empty() && !keys.ends_with('\r') ? 2 : 1, kControlD);
  // A program that reads each key would otherwise miss it.
  const bool is_key = typing.signal == "INT" && (modes.c_lflag & ISIG) == 0;
  if (is_key) keys += kControlC;
  if (!keys.empty() && input_.size() >= wire::kWindow)
    throw Refusal("the job has not read its earlier input");
  if (!keys.empty()) input_.push_back(std::move(keys));
  write_input();
  const pid_t foreground = ::tcgetpgrp(near_end_.get());
  for (int number = 1; number < SIGRTMIN && !is_key && foreground > 1; ++number) {
    if (const char* name = ::sigabbrev_np(number); name != nullptr && typing.signal == name)
      ::kill(-foreground, number);
  }
}

void Terminal::resize(const wire::Window& window) const {
  const winsize size{.ws_row = window.rows, .ws_col = window.columns};
  if (is_pty_ && near_end_) ::ioctl(near_end_.get(), TIOCSWINSZ, &size);
}

void Terminal::close() {
  near_end_ = Descriptor();
  far_end_ = Descriptor();
}

void Terminal::watch(std::vector<pollfd>& descriptors) const {
  if (near_end_ && !input_.empty()) descriptors.push_back({.fd = near_end_.get(), .events = POLLOUT});
}

void Terminal::write_input() {
  // What nobody will read stays here, so that the server stops sending more.
  while (near_end_ && !input_.empty()) {
    auto& chunk = input_.front();
    const auto count = ::write(near_end_.get(), chunk.data(), chunk.size());
    if (count < 0 && errno != EAGAIN) near_end_ = Descriptor();
    if (count < 0 || !chunk.erase(0, static_cast<std::size_t>(count)).empty()) return;
    input_.pop_front();
  }
  if (has_input_ended_ && !is_pty_) near_end_ = Descriptor();
}

}  // namespace sandbox::guest

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "net/transport/socket.hpp"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming): Boost's name.
}

namespace sandbox::net {

/// A two-way byte stream. Use it on its I/O thread only.
class Duplex {
 public:
  struct Events {
    std::function<void(std::string_view)> received;
    /// Called once, unless `close` came first.
    std::function<void(const std::string& reason)> broke;
  };

  virtual ~Duplex() = default;
  virtual void start(Events events) = 0;
  virtual void write(std::string_view bytes) = 0;
  virtual void close() = 0;
};

/// The one thread that serves every held stream, however many sandboxes there are.
class IoThread {
 public:
  IoThread();
  ~IoThread();

  /// Both are safe from any thread, and run the task on this one.
  void post(std::function<void()> task);
  void post_after(std::chrono::milliseconds delay, std::function<void()> task);

  boost::asio::io_context& context();

  /// Takes over a connected socket, from which `already_read` has been taken.
  std::shared_ptr<Duplex> adopt(std::unique_ptr<Socket> socket, std::string already_read);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sandbox::net

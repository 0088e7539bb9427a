#include "protocol/mcp/stdio.hpp"

#include <fcntl.h>
#include <poll.h>

#include "protocol/sandboxd/sandboxd.hpp"

namespace sandbox::protocol {
namespace {

using namespace std::chrono_literals;

/// Past this, no more requests are read until the client reads some answers.
constexpr std::size_t kMaxUnsentBytes = 64 * kMiB;

/// A parent may have left a shared pipe or terminal non-blocking. Returns whether that was why a call failed.
bool wait_if_would_block(int descriptor, short event) {
  if (errno != EAGAIN && errno != EINTR) return false;
  pollfd watched{.fd = descriptor, .events = event};
  ::poll(&watched, 1, -1);
  return true;
}

}  // namespace

Descriptor claim_standard_output() {
  Descriptor output(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  return output;
}

StdioTransport::StdioTransport(const Methods& methods, int input, Descriptor output)
    : input_(input),
      output_(std::move(output)),
      is_sandboxd_(methods.is_sandboxd()),
      session_(std::make_shared<Session>(methods,
                                         Session::Terms{std::bind_front(&StdioTransport::enqueue, this)})),
      writer_(std::bind_front(&StdioTransport::write_messages, this)) {}

void StdioTransport::serve() {
  Incoming line;
  const auto take = [&](std::string_view bytes) {
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      line.append(bytes.substr(0, end));
      bytes.remove_prefix(end + 1);
      receive(std::exchange(line, {}));
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [this] { return unsent_bytes_ < kMaxUnsentBytes; });
    }
    line.append(bytes);
  };
  while (!read_all(input_, take) && wait_if_would_block(input_, POLLIN)) {
  }
  receive(line);

  session_->stop_asking();
  // Enough for a script that pipes a few calls in. Longer work is settled by the next server.
  session_->await_calls(3s);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, 3s, [this] { return unsent_.empty(); });
}

void StdioTransport::receive(const Incoming& line) {
  if (line.is_blank()) return;
  const auto message = is_sandboxd_ ? sandboxd::tidy(line.parse()) : line.parse();
  if (!message)
    return enqueue(error_response(line.salvaged_id(), message.error(), session_->revision()).text);
  const auto finish = [this](std::optional<RpcResponse> response) {
    if (response) enqueue(std::move(response->text));
  };
  session_->receive(*message, line.size(),
                    {std::bind_front(&StdioTransport::enqueue, this), finish, [] { return true; }});
}

void StdioTransport::enqueue(std::string message) {
  message += '\n';
  const std::scoped_lock lock(mutex_);
  unsent_bytes_ += message.size();
  unsent_.push_back(std::move(message));
  changed_.notify_all();
}

void StdioTransport::write_messages(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return !unsent_.empty(); })) {
    const auto& message = unsent_.front();
    lock.unlock();
    write_all(output_.get(), message, IfFull::wait);
    lock.lock();
    unsent_bytes_ -= message.size();
    unsent_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace sandbox::protocol

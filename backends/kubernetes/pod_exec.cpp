#include "backends/kubernetes/pod_exec.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox::kubernetes {
namespace {

// A message's first byte.
constexpr char kInput = 0;
constexpr char kOutput = 1;
constexpr char kErrors = 2;
constexpr char kStatus = 3;

constexpr std::size_t kMessageBytes = 32 * kKiB;
constexpr std::size_t kKeptBytes = 600;

void keep_start(std::string& kept, std::string_view more) {
  kept += more.substr(0, kKeptBytes - kept.size());
}

/// Takes as much of `bytes` as a message should hold.
std::string next_input(std::string_view& bytes) {
  const auto part = bytes.substr(0, kMessageBytes);
  bytes.remove_prefix(part.size());
  return kInput + std::string(part);
}

class ExecStream : public net::Duplex, public std::enable_shared_from_this<ExecStream> {
 public:
  explicit ExecStream(std::shared_ptr<net::WebSocket> socket) : socket_(std::move(socket)) {}

  void start(Events events) override {
    events_ = std::move(events);
    read();
  }

  void write(std::string_view bytes) override {
    if (!is_open_) return;
    // Flow control keeps an honest peer far below this. The read that fails next reports it.
    if (waiting_.size() > 16 * kMiB) return socket_->close();
    waiting_ += bytes;
    if (!is_sending_) send();
  }

  void close() override {
    is_open_ = false;
    socket_->close();
  }

 private:
  void read() {
    socket_->read([self = shared_from_this()](const net::WebSocket::Outcome& outcome) {
      const auto& [failure, message] = outcome;
      if (!self->is_open_) return;
      if (failure) return self->fail(*failure);
      const auto bytes = std::string_view(message).substr(message.empty() ? 0 : 1);
      if (message.starts_with(kOutput) && !bytes.empty()) self->events_.received(bytes);
      if (message.starts_with(kErrors)) keep_start(self->complaint_, bytes);
      if (message.starts_with(kStatus) && !bytes.empty()) return self->fail(why_ended(parse_json(bytes)));
      self->read();
    });
  }

  static std::string why_ended(const Json& status) {
    const bool says_why = status.contains("message") && status.at("message").is_string();
    return says_why ? abbreviate(text_at(status, "/message"), kKeptBytes) : "the stream ended";
  }

  void send() {
    if (unsent_.empty()) unsent_ = sending_ = std::exchange(waiting_, {});
    is_sending_ = !unsent_.empty();
    if (!is_sending_) return;
    socket_->write(next_input(unsent_), [self = shared_from_this()](const net::WebSocket::Outcome& outcome) {
      outcome.failure ? self->fail(*outcome.failure) : self->send();
    });
  }

  void fail(const std::string& reason) {
    if (!is_open_) return;
    close();
    events_.broke(trim(complaint_).empty() ? reason : to_utf8(trim(complaint_)));
  }

  std::shared_ptr<net::WebSocket> socket_;
  Events events_;
  std::string waiting_;
  std::string sending_;
  /// The end of `sending_`.
  std::string_view unsent_;
  std::string complaint_;
  bool is_open_ = true;
  bool is_sending_ = false;
};

}  // namespace

PodCommand::PodCommand(Cluster& cluster, const Place& place, const Strings& argv, std::string action)
    : cluster_(cluster), socket_(cluster.exec(place, argv)), action_(std::move(action)) {}

PodCommand::~PodCommand() {
  cluster_.io().post([socket = std::move(socket_)] { socket->close(); });
}

net::WebSocket::Outcome PodCommand::await(const std::function<void(net::WebSocket::Done)>& start) {
  auto outcome = net::await_outcome(cluster_.io(), cluster_.timeout(), start);
  if (!outcome) fail(fmt::format("nothing moved for {} s", cluster_.timeout().count()));
  return std::move(*outcome);
}

void PodCommand::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto failure = await(std::bind_front(&net::WebSocket::write, socket_, next_input(bytes))).failure;
    if (!failure) continue;
    finish();
    fail(*failure);
  }
}

std::optional<std::string> PodCommand::read() {
  while (status_.is_null()) {
    const auto [failure, message] = await(std::bind_front(&net::WebSocket::read, socket_));
    if (failure) fail(*failure);
    if (message.size() < 2) continue;
    if (message.front() == kOutput) return message.substr(1);
    if (message.front() == kErrors) keep_start(complaint_, message.substr(1));
    if (message.front() == kStatus) status_ = parse_json(message.substr(1));
  }
  return std::nullopt;
}

std::string PodCommand::finish(int worst_code) {
  std::string output;
  std::int64_t total = 0;
  while (const auto more = read()) {
    keep_start(output, *more);
    total += std::ssize(*more);
    if (total > kMiB) fail("it would not stop printing");
  }
  if (text_at(status_, "/status") == "Success") return output;
  for (int code = 1; code <= worst_code; ++code) {
    if (text_at(status_, "/details/causes/0/message") == std::to_string(code)) return output;
  }
  fail(abbreviate(text_at(status_, "/message"), kKeptBytes));
}

void PodCommand::fail(const std::string& reason) const {
  throw net::could_not("The pod", action_, trim(complaint_).empty() ? reason : printable(trim(complaint_)));
}

std::shared_ptr<net::Duplex> open_stream(Cluster& cluster, const Place& place, const Strings& argv) {
  return std::make_shared<ExecStream>(cluster.exec(place, argv));
}

}  // namespace sandbox::kubernetes

#include "net/channel/exchange.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include <fmt/format.h>

namespace sandbox::net {

using wire::FrameType;

/// Where the I/O thread leaves frames for the waiting one.
struct Exchange::Inbox {
  explicit Inbox(std::size_t chunks_sent) : unacknowledged(chunks_sent) {}

  void deliver(wire::Frame frame) {
    const std::scoped_lock lock(mutex);
    if (frame.type == FrameType::acknowledge) {
      if (unacknowledged == 0) throw wire::Malformed("an acknowledgement of nothing");
      --unacknowledged;
    } else if (frame.type == FrameType::end || frame.type == FrameType::failed) {
      if (frame.type == FrameType::failed) failure = read_failure(frame.payload);
      result = std::move(frame.payload);
      ended = true;
    } else {
      if (frame.payload.empty()) throw wire::Malformed("an empty chunk");
      chunks.push_back(std::move(frame.payload));
    }
    changed.notify_one();
  }

  void break_off(const std::string& reason) {
    const std::scoped_lock lock(mutex);
    broken = reason;
    changed.notify_one();
  }

  /// Returns, holding the lock, once `is_ready` or the request has ended.
  std::unique_lock<std::mutex> await(const std::function<bool()>& is_ready) {
    // A guest that answers pings but never this request must not hold a worker for good.
    constexpr std::chrono::seconds kPatience{120};
    std::unique_lock lock(mutex);
    if (!changed.wait_for(lock, kPatience, [&] { return is_ready() || ended || broken; })) {
      broken = "the sandbox made no progress for two minutes";
    }
    if (!broken) return lock;
    throw backend_error(
        fmt::format("The connection to the sandbox broke ({}). Call again to reconnect.", *broken),
        {{"reason", *broken}});
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::string> chunks;
  std::size_t unacknowledged;
  bool ended = false;
  std::string result;
  std::optional<wire::Failure> failure;
  std::optional<std::string> broken;
};

Exchange::Exchange(std::shared_ptr<Channel> channel, std::string_view request,
                   std::optional<std::string_view> only_upload)
    : channel_(std::move(channel)),
      inbox_(std::make_shared<Inbox>(only_upload ? 1 : 0)),
      stream_(channel_->open(request,
                             {.frame = std::bind_front(&Inbox::deliver, inbox_),
                              .broke = std::bind_front(&Inbox::break_off, inbox_)},
                             only_upload)) {}

Exchange::~Exchange() { channel_->send(FrameType::close, stream_); }

bool Exchange::upload(std::string chunk) {
  const auto lock = inbox_->await([&] { return inbox_->unacknowledged < wire::kWindow; });
  if (inbox_->ended) return false;
  ++inbox_->unacknowledged;
  channel_->send(FrameType::data, stream_, std::move(chunk));
  return true;
}

void Exchange::upload_all(std::string_view bytes) {
  while (!bytes.empty() && upload(std::string(bytes.substr(0, wire::kChunkBytes))))
    bytes.remove_prefix(std::min(bytes.size(), wire::kChunkBytes));
}

void Exchange::end_upload() { channel_->send(FrameType::end, stream_); }

std::optional<std::string> Exchange::download() {
  const auto lock = inbox_->await([&] { return !inbox_->chunks.empty(); });
  if (inbox_->chunks.empty()) return std::nullopt;
  auto chunk = std::move(inbox_->chunks.front());
  inbox_->chunks.pop_front();
  if (!inbox_->ended) channel_->send(FrameType::acknowledge, stream_);
  return chunk;
}

std::optional<wire::Failure> Exchange::finish() {
  const auto lock = inbox_->await([] { return false; });
  return inbox_->failure;
}

std::string Exchange::expect_success(const std::string& action) {
  if (const auto failure = finish()) throw refused(action, failure->message);
  return result();
}

bool Exchange::ends_within(std::chrono::milliseconds patience) {
  std::unique_lock lock(inbox_->mutex);
  inbox_->changed.wait_for(lock, patience, [this] { return inbox_->ended || inbox_->broken; });
  return inbox_->ended;
}

const std::string& Exchange::result() const { return inbox_->result; }

wire::Failure read_failure(std::string_view payload) {
  auto failure = wire::decode<wire::Failure>(payload);
  failure.message = abbreviate(failure.message, 400);
  return failure;
}

}  // namespace sandbox::net

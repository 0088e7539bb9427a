#include "net/channel/channel.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/text.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::net {
namespace {

using wire::FrameType;

/// A sandbox that spins on every process it has can take seconds to answer.
constexpr std::chrono::seconds kSilenceCheck{5};
constexpr int kMaxSilentChecks = 6;
/// Pings use a stream that is never listened to: any frame at all is a sign of life.
constexpr std::uint32_t kPingStream = 0;

}  // namespace

std::shared_ptr<Channel> Channel::start(IoThread& io, std::shared_ptr<Duplex> duplex) {
  auto channel = std::make_shared<Channel>(io, duplex);
  io.post([duplex, weak = std::weak_ptr(channel)] {
    duplex->start({.received =
                       [weak](std::string_view bytes) {
                         if (const auto self = weak.lock()) self->receive(bytes);
                       },
                   .broke =
                       [weak](const std::string& reason) {
                         if (const auto self = weak.lock()) self->fail(reason);
                       }});
  });
  return channel;
}

Channel::~Channel() {
  if (!connected_) return;
  io_.post([duplex = duplex_, last_frames = std::move(held_back_)] {
    if (!last_frames.empty()) duplex->write(last_frames);
    duplex->close();
  });
}

void Channel::disconnect() {
  io_.post([self = shared_from_this()] { self->fail("the server closed it"); });
}

std::uint32_t Channel::open(std::string_view request, Listener listener,
                            std::optional<std::string_view> only_upload) {
  const auto stream = ++last_stream_;
  auto frames = wire::encode_frame(FrameType::open, stream, request);
  if (only_upload)
    frames += wire::encode_frame(FrameType::data, stream, *only_upload) +
              wire::encode_frame(FrameType::end, stream);
  io_.post([self = shared_from_this(), stream, frames = std::move(frames), listener = std::move(listener)] {
    if (!self->connected_) return listener.broke(self->failure_);
    self->streams_.emplace(stream, Stream{listener});
    self->write(frames);
    self->watch_for_silence();
  });
  return stream;
}

void Channel::send(FrameType type, std::uint32_t stream, std::string payload) {
  io_.post([self = shared_from_this(), type, stream, payload = std::move(payload)] {
    const auto found = self->streams_.find(stream);
    if (found == self->streams_.end()) return;
    const bool has_ended = found->second.ended;
    if (type == FrameType::acknowledge) --found->second.unacknowledged;
    if (type == FrameType::close) self->streams_.erase(found);
    const auto frame = wire::encode_frame(type, stream, payload);
    has_ended ? self->write_soon(frame) : self->write(frame);
  });
}

void Channel::write(std::string_view frames) {
  held_back_.empty() ? duplex_->write(frames) : duplex_->write(std::exchange(held_back_, {}).append(frames));
}

/// Each write wakes the engine's processes, which would hold up the answer to the call.
void Channel::write_soon(std::string_view frame) {
  constexpr std::chrono::milliseconds kDelay{3};
  if (held_back_.empty()) {
    io_.post_after(kDelay, [weak = weak_from_this()] {
      if (const auto self = weak.lock(); self && !self->held_back_.empty()) self->write({});
    });
  }
  held_back_ += frame;
}

void Channel::receive(std::string_view bytes) {
  silent_checks_ = 0;
  parser_.feed(bytes);
  try {
    while (auto frame = parser_.next()) dispatch(std::move(*frame));
  } catch (const wire::Malformed& error) {
    // An engine that cannot start the relay says so in plain text, on this stream.
    const auto text = trim(parser_.unparsed().substr(0, 400));
    const bool is_text = !text.empty() && is_utf8(text) && text.find('\0') == std::string_view::npos;
    fail(is_text ? std::string(text) : fmt::format("the sandbox broke the protocol: {}", error.what()));
  }
}

void Channel::dispatch(wire::Frame frame) {
  const auto found = streams_.find(frame.stream);
  if (found == streams_.end() || found->second.ended) return;
  auto& stream = found->second;
  const bool is_chunk =
      frame.type == FrameType::data || frame.type == FrameType::error_data || frame.type == FrameType::gap;
  const bool is_last = frame.type == FrameType::end || frame.type == FrameType::failed;
  if (!is_chunk && !is_last && frame.type != FrameType::acknowledge) {
    throw wire::Malformed("an unexpected frame");
  }
  if (frame.payload.size() > 2 * wire::kChunkBytes) throw wire::Malformed("an oversized frame");
  if (is_chunk && ++stream.unacknowledged > wire::kWindow) throw wire::Malformed("data beyond the window");
  stream.listener.frame(std::move(frame));
  stream.ended = is_last;
}

void Channel::watch_for_silence() {
  if (std::exchange(watching_, true)) return;
  io_.post_after(kSilenceCheck, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->check_silence();
  });
}

void Channel::check_silence() {
  watching_ = false;
  // An idle channel costs nothing.
  if (std::ranges::all_of(streams_, [](const auto& entry) { return entry.second.listener.may_stay_quiet; }))
    return;
  if (++silent_checks_ > kMaxSilentChecks) {
    return fail(
        fmt::format("the sandbox has not answered for {} s", kSilenceCheck.count() * kMaxSilentChecks));
  }
  duplex_->write(wire::encode_frame(FrameType::open, kPingStream, wire::encode(wire::Operation::ping)));
  watch_for_silence();
}

void Channel::fail(const std::string& reason) {
  if (!connected_.exchange(false)) return;
  failure_ = reason;
  duplex_->close();
  for (const auto& [number, stream] : std::exchange(streams_, {})) {
    if (!stream.ended) stream.listener.broke(reason);
  }
}

}  // namespace sandbox::net

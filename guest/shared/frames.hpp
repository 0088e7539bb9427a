#pragma once

#include <optional>

#include "guest/shared/codec.hpp"

// One byte stream carries many streams, one per request, cut into frames:
// payload size (4 bytes), type (1), stream (4), payload, and a newline.
namespace sandbox::wire {

enum class FrameType : std::uint8_t {
  /// Server: starts a stream with an `Operation` and its arguments.
  open,
  /// Either side: a chunk, which the other acknowledges.
  data,
  /// Guest: a chunk of a command's standard error.
  error_data,
  /// Either side: one chunk was consumed.
  acknowledge,
  /// Server: no more data. Guest: the result, and the stream's last frame.
  end,
  /// Guest: a `Failure`, and the stream's last frame.
  failed,
  /// Server: end this stream's command.
  stop,
  /// Server: forget this stream.
  close,
  /// Guest: a chunk that stands for a `Gap` in a service's output.
  gap,
  /// Server: a terminal's new `Window`.
  resize,
};

/// Holds the largest request: a command or a set of variables.
inline constexpr std::size_t kMaxPayloadBytes = std::size_t{1024} * 1024;
/// A chunk is sent once it has this much, and the last record may take it up to twice as far.
inline constexpr std::size_t kChunkBytes = std::size_t{64} * 1024;
/// How many chunks of one stream may await acknowledgement, which bounds both sides' memory.
inline constexpr std::size_t kWindow = 16;
/// Likewise for a TCP connection, of which there are many.
inline constexpr std::size_t kTunnelWindow = 8;

struct Frame {
  FrameType type = FrameType::data;
  std::uint32_t stream = 0;
  std::string payload;
};

/// Podman holds back a last byte that could begin its detach keys, so every frame ends in one that cannot.
inline constexpr char kFrameEnd = '\n';

inline std::string encode_frame(FrameType type, std::uint32_t stream, std::string_view payload = {}) {
  auto bytes = encode(static_cast<std::uint32_t>(payload.size()), type, stream);
  bytes.reserve(bytes.size() + payload.size() + 1);
  bytes += payload;
  bytes += kFrameEnd;
  return bytes;
}

class FrameParser {
 public:
  void feed(std::string_view bytes) {
    buffer_.erase(0, parsed_);
    parsed_ = 0;
    buffer_ += bytes;
  }

  /// The next whole frame. Throws `Malformed` on bytes that cannot be one.
  std::optional<Frame> next() {
    constexpr std::size_t kHeaderBytes = 9;
    const auto rest = unparsed();
    if (rest.size() < kHeaderBytes) return std::nullopt;
    Reader header(rest);
    const std::size_t size = header.read<std::uint32_t>();
    Frame frame{.type = header.read<FrameType>(), .stream = header.read<std::uint32_t>()};
    if (size > kMaxPayloadBytes || frame.type > FrameType::resize)
      throw Malformed("a frame has a bad header");
    if (rest.size() <= kHeaderBytes + size) return std::nullopt;
    if (rest[kHeaderBytes + size] != kFrameEnd) throw Malformed("a frame has a bad ending");
    frame.payload = rest.substr(kHeaderBytes, size);
    parsed_ += kHeaderBytes + size + 1;
    return frame;
  }

  std::string_view unparsed() const { return std::string_view(buffer_).substr(parsed_); }

 private:
  std::string buffer_;
  std::size_t parsed_ = 0;
};

}  // namespace sandbox::wire

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <poll.h>

#include "guest/shared/frames.hpp"

namespace sandbox::guest {

/// One request, from its opening to its result. No method may wait, as one thread serves them all.
/// Throwing fails the request.
class Stream {
 public:
  struct Output {
    wire::FrameType type;
    std::string payload;
  };

  virtual ~Stream() = default;

  /// Takes any frame from the server after the one that opened the stream.
  virtual void receive(const wire::Frame& /*frame*/) {}

  /// How many chunks it has received and not consumed. Their acknowledgements wait.
  virtual std::size_t backlog() const { return 0; }

  /// Adds the descriptors that it waits on. It must not wait for output that it may not produce.
  virtual void watch(std::vector<pollfd>& /*descriptors*/, bool /*may_produce*/) const {}
  /// Called after each wait.
  virtual void tend() {}

  /// The next frame to send, if one is ready. Called only while the window has room.
  virtual std::optional<Output> produce() = 0;

  /// Whether the sandbox is in use while this lasts.
  virtual bool keeps_awake() const { return true; }
};

/// A request that takes nothing more from the server. `next` serves as its `produce`.
template <class Next>
std::unique_ptr<Stream> stream_from(Next next) {
  struct Producer : Stream {
    explicit Producer(Next function) : give(std::move(function)) {}
    std::optional<Output> produce() override { return give(); }
    Next give;
  };
  return std::make_unique<Producer>(std::move(next));
}

/// An empty chunk ends the stream, with `result`.
inline Stream::Output chunk_or_end(std::string chunk, std::string result = "") {
  if (chunk.empty()) return {wire::FrameType::end, std::move(result)};
  return {wire::FrameType::data, std::move(chunk)};
}

/// A request whose result is known at once.
inline std::unique_ptr<Stream> answer_with(std::string result = "") {
  return stream_from([output = Stream::Output{wire::FrameType::end, std::move(result)}] { return output; });
}

}  // namespace sandbox::guest

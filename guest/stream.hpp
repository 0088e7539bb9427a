#pragma once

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

}  // namespace sandbox::guest

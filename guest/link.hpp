#pragma once

#include <functional>

#include "guest/doorway.hpp"
#include "guest/requests.hpp"

namespace sandbox::guest {

/// The guest's end of one channel: it sorts frames into streams, and keeps each within its window.
class Link {
 public:
  Link(Passage passage, GuestState& state) : passage_(std::move(passage)), state_(state) {}

  void watch(std::vector<pollfd>& descriptors) const;
  void receive();
  /// Sends about one chunk per stream, so that none starves another. Returns whether there may be more.
  bool send();
  /// A killed relay's streams work until it has had a turn to die. A result that got through in that time
  /// would invite a next call, which would be cut off.
  void close_if_relay_is_dying();
  bool is_closed() const { return !passage_.input; }
  pid_t relay_process() const { return passage_.relay_process; }
  bool keeps_awake() const;

 private:
  /// Stays until the server closes it, which is how a command learns that its result arrived.
  struct Slot {
    std::unique_ptr<Stream> stream;
    std::size_t unacknowledged = 0;
    /// Acknowledgements that the server has yet to get.
    std::size_t owed = 0;
    bool ended = false;
  };

  /// While the output is full, streams wait rather than pile up here.
  bool has_room() const { return unsent_.size() < wire::kChunkBytes; }
  void dispatch(const wire::Frame& frame);
  /// Returns whether the stream had anything.
  bool take_output(std::uint32_t id, Slot& slot);
  /// Turns what `step` throws into the stream's last frame.
  void attempt(std::uint32_t id, Slot& slot, const std::function<void()>& step);

  Passage passage_;
  GuestState& state_;
  wire::FrameParser parser_;
  std::string unsent_;
  std::map<std::uint32_t, Slot> slots_;
};

}  // namespace sandbox::guest

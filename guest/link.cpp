#include "guest/link.hpp"

#include <algorithm>

#include "guest/process_facts.hpp"

namespace sandbox::guest {

using wire::FrameType;

void Link::watch(std::vector<pollfd>& descriptors) const {
  descriptors.push_back({.fd = passage_.input.get(), .events = POLLIN});
  descriptors.push_back({.fd = passage_.relay.get(), .events = POLLIN});
  if (!unsent_.empty()) descriptors.push_back({.fd = passage_.output.get(), .events = POLLOUT});
  for (const auto& [id, slot] : slots_) {
    if (!slot.ended) slot.stream->watch(descriptors, has_room() && slot.unacknowledged < wire::kWindow);
  }
}

void Link::receive() try {
  static std::array<char, kStrideBytes> block;
  const auto count = ::read(passage_.input.get(), block.data(), block.size());
  const bool is_quiet = count < 0 && (errno == EAGAIN || errno == EINTR);
  pollfd relay_ended{.fd = passage_.relay.get(), .events = POLLIN};
  if (is_quiet ? ::poll(&relay_ended, 1, 0) > 0 : count <= 0) passage_ = {};
  if (count > 0) parser_.feed({block.data(), static_cast<std::size_t>(count)});
  while (const auto frame = parser_.next()) dispatch(*frame);
} catch (const std::runtime_error&) {
  passage_ = {};
}

void Link::dispatch(const wire::Frame& frame) {
  if (frame.type == FrameType::open) {
    auto& slot = slots_[frame.stream] = Slot();
    attempt(frame.stream, slot, [&] { slot.stream = open_stream(frame.payload, state_); });
    return;
  }
  const auto found = slots_.find(frame.stream);
  if (found == slots_.end()) return;
  auto& slot = found->second;
  if (slot.stream) attempt(frame.stream, slot, [&] { slot.stream->receive(frame); });
  if (frame.type == FrameType::data) ++slot.owed;
  if (frame.type == FrameType::acknowledge && slot.unacknowledged > 0) --slot.unacknowledged;
  if (frame.type == FrameType::close) slots_.erase(found);
}

bool Link::take_output(std::uint32_t id, Slot& slot) {
  bool produced = false;
  // A short answer and its end then pass the engine together.
  for (bool wants_more = true; wants_more && !slot.ended && slot.unacknowledged < wire::kWindow;) {
    wants_more = false;
    attempt(id, slot, [&] {
      const auto output = slot.stream->produce();
      if (!output) return;
      unsent_ += wire::encode_frame(output->type, id, output->payload);
      slot.ended = output->type == FrameType::end || output->type == FrameType::failed;
      ++slot.unacknowledged;
      wants_more = !std::exchange(produced, true) && has_room();
    });
  }
  return produced;
}

bool Link::send() {
  bool produced = false;
  const bool had_room = has_room();
  for (auto& entry : slots_) {
    auto& slot = entry.second;
    if (!slot.ended) attempt(entry.first, slot, [&] { slot.stream->tend(); });
    for (const auto held = slot.stream ? slot.stream->backlog() : 0; slot.owed > held; --slot.owed) {
      unsent_ += wire::encode_frame(FrameType::acknowledge, entry.first);
    }
    if (had_room) produced |= take_output(entry.first, slot);
  }
  if (unsent_.empty()) return false;
  const auto count = ::write(passage_.output.get(), unsent_.data(), unsent_.size());
  if (count < 0 && errno != EAGAIN) passage_ = {};
  if (count > 0) unsent_.erase(0, static_cast<std::size_t>(count));
  return (produced || !had_room) && unsent_.empty();
}

void Link::close_if_relay_is_dying() {
  if (passage_.relay && has_pending_end(passage_.relay_process)) passage_ = {};
}

bool Link::keeps_awake() const {
  return std::ranges::any_of(
      slots_, [](const auto& entry) { return !entry.second.ended && entry.second.stream->keeps_awake(); });
}

void Link::attempt(std::uint32_t id, Slot& slot, const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    const auto failure = refusal != nullptr ? refusal->failure : wire::Failure{.message = error.what()};
    unsent_ += wire::encode_frame(FrameType::failed, id, wire::encode(failure));
    slot.stream.reset();
    slot.ended = true;
  }
}

}  // namespace sandbox::guest

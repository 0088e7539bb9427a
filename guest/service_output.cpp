#include "guest/service_output.hpp"

#include <algorithm>

#include "guest/shared/messages.hpp"

namespace sandbox::guest {

void ServiceOutput::add(std::string_view bytes) {
  // It counts against the sandbox's memory.
  constexpr std::size_t kKeptBytes = 4 * wire::kChunkBytes;
  total_ += bytes.size();
  const auto for_head = bytes.substr(0, kKeptBytes - head_.size());
  head_ += for_head;
  tail_ += bytes.substr(for_head.size());
  if (tail_.size() > 2 * kKeptBytes) tail_.erase(0, tail_.size() - kKeptBytes);
}

std::optional<Stream::Output> ServiceOutput::read(wire::FrameType type, std::size_t& position) const {
  if (position == total_) return std::nullopt;
  const auto tail_start = total_ - tail_.size();
  if (position >= head_.size() && position < tail_start) {
    const auto missed = static_cast<std::uint32_t>(std::min<std::size_t>(tail_start - position, UINT32_MAX));
    position += missed;
    return Stream::Output{wire::FrameType::gap,
                          wire::encode(wire::Gap{type == wire::FrameType::error_data, missed})};
  }
  auto chunk = position < head_.size() ? head_.substr(position, wire::kChunkBytes)
                                       : tail_.substr(position - tail_start, wire::kChunkBytes);
  position += chunk.size();
  return Stream::Output{type, std::move(chunk)};
}

}  // namespace sandbox::guest

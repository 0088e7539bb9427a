#include "guest/recent_output.hpp"

namespace sandbox::guest {

void RecentOutput::add(Stream::Output output) {
  constexpr std::size_t kMaxBytes = 8 * wire::kChunkBytes;
  // For streams that take turns line by line.
  constexpr std::size_t kMaxChunks = 2000;
  total_ += output.payload.size();
  if (!chunks_.empty() && chunks_.back().type == output.type &&
      chunks_.back().payload.size() < wire::kChunkBytes) {
    chunks_.back().payload += output.payload;
  } else {
    chunks_.push_back(std::move(output));
  }
  for (; total_ - dropped_ > kMaxBytes || chunks_.size() > kMaxChunks; chunks_.pop_front()) {
    dropped_ += chunks_.front().payload.size();
  }
}

std::optional<Stream::Output> RecentOutput::read(std::size_t& position) const {
  if (position == total_) return std::nullopt;
  if (position < dropped_) {
    const auto missed = dropped_ - position;
    position = dropped_;
    return Stream::Output{chunks_.front().type, "\n[... " + std::to_string(missed) + " bytes omitted ...]\n"};
  }
  auto chunk = chunks_.begin();
  auto offset = position - dropped_;
  for (; offset >= chunk->payload.size(); ++chunk) offset -= chunk->payload.size();
  position += chunk->payload.size() - offset;
  return Stream::Output{chunk->type, chunk->payload.substr(offset)};
}

}  // namespace sandbox::guest

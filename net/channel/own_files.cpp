#include "net/channel/own_files.hpp"

#include <list>

#include "net/channel/exchange.hpp"

namespace sandbox::net {
namespace {

/// Each acknowledgement wakes the engine's processes, so several chunks go as one.
std::string next_batch(const OwnFiles& files) {
  std::string batch;
  while (batch.size() < 3 * wire::kChunkBytes) {
    const auto chunk = files();
    if (!chunk) break;
    batch += *chunk;
  }
  return batch;
}

}  // namespace

OwnFiles download_own_files(std::shared_ptr<Channel> channel, const OwnFilesWish& wish) {
  constexpr const char* kAction = "send its own files";
  const wire::OwnFiles request{std::chrono::nanoseconds(wish.since.time_since_epoch()).count(),
                               wish.most_bytes, wish.empties_tmp};
  const auto exchange =
      std::make_shared<Exchange>(std::move(channel), wire::encode(wire::Operation::send_own_files, request));
  const auto next = [exchange, room = std::make_shared<std::int64_t>(wish.most_bytes),
                     deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1)] {
    // The spares that wait for them count against no limit.
    if (std::chrono::steady_clock::now() > deadline) throw refused(kAction, "it is too slow");
    auto chunk = exchange->download();
    if (!chunk) exchange->expect_success(kAction);
    if (chunk) *room -= std::ssize(*chunk);
    if (*room < 0) throw refused(kAction, "there are too many");
    return chunk;
  };
  // The first at once, so that a refusal comes before any container is taken.
  return [next, first = std::make_shared<std::optional<std::string>>(next())] {
    return *first ? std::exchange(*first, std::nullopt) : next();
  };
}

std::int64_t upload_own_files(const OwnFiles& files, const std::vector<std::shared_ptr<Channel>>& channels) {
  constexpr const char* kAction = "take its parent's files";
  std::list<Exchange> uploads;
  for (const auto& channel : channels)
    uploads.emplace_back(channel, wire::encode(wire::Operation::take_own_files));
  std::int64_t bytes = 0;
  for (std::string batch; !(batch = next_batch(files)).empty();) {
    bytes += std::ssize(batch);
    for (auto& upload : uploads) {
      if (!upload.upload(batch)) throw refused(kAction, upload.finish().value_or(wire::Failure{}).message);
    }
  }
  for (auto& upload : uploads) upload.end_upload();
  for (auto& upload : uploads) upload.expect_success(kAction);
  return bytes;
}

}  // namespace sandbox::net

#include "docker/pull_log.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"

namespace sandbox::docker {
namespace {

constexpr std::size_t kMaxFailureBytes = 600;

/// Newer engines write `errorDetail` alone, and older ones `error` too. Either is a failure, in any shape.
std::optional<std::string> failure_in(const Json& event) {
  bool has_failed = false;
  for (const char* pointer : {"/errorDetail/message", "/error", "/errorDetail"}) {
    const auto value = field<Json>(event, pointer);
    const auto text = value.is_string() ? std::string(trim(value.get_ref<const std::string&>())) : "";
    if (!text.empty()) return abbreviate(text, kMaxFailureBytes);
    has_failed |= !value.empty() && !value.is_string();
  }
  if (has_failed) return "the engine gave no reason";
  return std::nullopt;
}

std::int64_t size_at(const Json& event, const char* pointer) {
  // Above any real layer, and so low that no sum overflows.
  constexpr std::int64_t kLargest = kGiB * kGiB / 1024;
  return std::clamp<std::int64_t>(field<std::int64_t>(event, pointer), 0, kLargest);
}

}  // namespace

std::string PullProgress::describe() const {
  if (layers == 0) return "asking the registry";
  auto done = fmt::format("{} of {} done", layers_done, counted(layers, "layer"));
  if (total_bytes == 0) return done;
  return fmt::format("{} of {}{} downloaded, {}", format_byte_size(downloaded_bytes),
                     is_total_known ? "" : "at least ", format_byte_size(total_bytes), done);
}

void PullLog::feed(std::string_view bytes) {
  while (!bytes.empty() && !failure_) {
    const auto end = bytes.find('\n');
    line_ += bytes.substr(0, std::min(end, kMaxLineBytes - line_.size()));
    if (end == std::string_view::npos) return;
    bytes.remove_prefix(end + 1);
    take_line();
    line_.clear();
  }
}

void PullLog::take_line() {
  const auto event = parse_json(line_);
  // An error that was too long to keep is no longer JSON, and its start still says what went wrong.
  failure_ = event.is_null() && line_.starts_with(R"({"error)") ? abbreviate(line_, kMaxFailureBytes)
                                                                : failure_in(event);
  try {
    take_status(event);
    take_build_output(strip_terminal_codes(text_at(event, "/stream")));
  } catch (const UnexpectedValue&) {
    // Odd progress is no reason to give up a pull.
    return;
  }
}

void PullLog::take_status(const Json& event) {
  const auto status = text_at(event, "/status");
  const bool is_done = status == "Pull complete" || status == "Already exists";
  const bool is_downloaded = is_done || status == "Download complete" || status == "Extracting";
  // Other lines have an id too, which is the tag.
  if (!is_downloaded && status != "Downloading" && status != "Pulling fs layer") return;
  const auto id = text_at(event, "/id").substr(0, 80);
  if (layers_.size() == kMaxLayers && !layers_.contains(id)) return;
  auto& layer = layers_[id];
  if (status == "Downloading") {
    layer.downloaded_bytes = size_at(event, "/progressDetail/current");
    layer.total_bytes = size_at(event, "/progressDetail/total");
  }
  layer.is_downloaded = is_downloaded;
  layer.is_done = is_done;
}

void PullLog::take_build_output(const std::string& text) {
  for (const auto raw : split(text, '\n')) {
    const auto line = trim(raw);
    if (line.starts_with("Step ") || line.starts_with("STEP ")) {
      step_ = abbreviate(line, 100);
      last_output_.clear();
    } else if (!line.empty() && !line.starts_with("--->") && !line.starts_with("Removing intermediate")) {
      last_output_ = abbreviate(line, 300);
    }
  }
}

PullProgress PullLog::progress() const {
  PullProgress sum{.layers = std::ssize(layers_)};
  for (const auto& [id, layer] : layers_) {
    const auto total = std::max(layer.total_bytes, layer.downloaded_bytes);
    sum.layers_done += layer.is_done ? 1 : 0;
    sum.downloaded_bytes += layer.is_downloaded ? total : layer.downloaded_bytes;
    sum.total_bytes += total;
    sum.is_total_known &= layer.is_downloaded || layer.total_bytes > 0;
  }
  return sum;
}

}  // namespace sandbox::docker

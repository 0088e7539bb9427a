#include "core/model/run.hpp"

#include <fmt/format.h>

namespace sandbox {

std::optional<RunEvent> OutputChunker::take(std::string_view bytes) {
  if (is_truncated_) return std::nullopt;
  is_truncated_ = std::ssize(bytes) > room_;
  bytes = bytes.substr(0, static_cast<std::size_t>(room_));
  room_ -= std::ssize(bytes);
  auto chunk = std::exchange(held_, {}).append(bytes);
  const auto whole = whole_characters(chunk).size();
  if (!is_truncated_) held_ = chunk.substr(whole);
  chunk.resize(whole);
  if (chunk.empty() && !is_truncated_) return std::nullopt;
  return RunEvent{.kind = kind_, .number = command_, .chunk = std::move(chunk), .truncated = is_truncated_};
}

std::optional<RunEvent> OutputChunker::finish() {
  if (held_.empty()) return std::nullopt;
  return RunEvent{.kind = kind_, .number = command_, .chunk = std::exchange(held_, {})};
}

Verdict judge_command(std::size_t index, const Result<Job>& job) {
  // As the `timeout` program has them.
  constexpr int kTimedOut = 124;
  constexpr int kKilled = 137;
  const auto interrupted = [&](const std::string& cause) {
    return Verdict{.failure = fmt::format("command {} did not finish. {}", index, cause),
                   .is_interruption = true};
  };
  if (!job) {
    const bool is_gone = job.error().code == ErrorCode::experiment_destroyed;
    return interrupted(is_gone ? "Its sandbox was deleted or restarted." : job.error().message);
  }
  if (job->status == JobStatus::timeout) {
    return {CommandStatus::timed_out, kKilled, fmt::format("command {} timed out", index)};
  }
  if (job->status == JobStatus::cancelled) {
    return interrupted("Its sandbox was deleted or restarted, or its job was cancelled.");
  }
  if (!job->exit_code) return interrupted(job->error.value_or(""));
  const int code = *job->exit_code;
  if (code == 0) return {CommandStatus::completed, 0};
  const auto status = code == kTimedOut || code == kKilled ? CommandStatus::timed_out : CommandStatus::failed;
  return {
      status, code,
      fmt::format("command {} failed with exit {}{}", index, code, job->oom_killed ? ", out of memory" : "")};
}

Error run_not_found(const std::string& id) {
  const auto shown = abbreviate(id, 80);
  return {ErrorCode::run_not_found,
          fmt::format("There is no run '{}'. Use the run_id that run_sandbox returned; old runs are removed.",
                      shown),
          {{"run_id", shown}}};
}

}  // namespace sandbox

#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <tl/expected.hpp>

#include "core/base/names.hpp"

namespace sandbox {

enum class ErrorCode {
  docker_unavailable,
  invalid_image,
  sandbox_startup_failed,
  sandbox_backend_error,
  policy_violation,
  unauthorized_path,
  invalid_project_path,
  experiment_not_found,
  experiment_destroyed,
  experiment_busy,
  invalid_state_transition,
  job_not_found,
  run_not_found,
  snapshot_not_found,
  capacity_exceeded,
  invalid_argument,
  no_test_runner,
  unsupported,
  storage_error,
  internal_error,
};
constexpr auto names_of(ErrorCode /*tag*/) {
  return std::array{"DOCKER_UNAVAILABLE",
                    "INVALID_IMAGE",
                    "SANDBOX_STARTUP_FAILED",
                    "SANDBOX_BACKEND_ERROR",
                    "POLICY_VIOLATION",
                    "UNAUTHORIZED_PATH",
                    "INVALID_PROJECT_PATH",
                    "EXPERIMENT_NOT_FOUND",
                    "EXPERIMENT_DESTROYED",
                    "EXPERIMENT_BUSY",
                    "INVALID_STATE_TRANSITION",
                    "JOB_NOT_FOUND",
                    "RUN_NOT_FOUND",
                    "SNAPSHOT_NOT_FOUND",
                    "CAPACITY_EXCEEDED",
                    "INVALID_ARGUMENT",
                    "NO_TEST_RUNNER",
                    "UNSUPPORTED",
                    "STORAGE_ERROR",
                    "INTERNAL_ERROR"};
}

using Detail = std::variant<std::string, std::int64_t, double, std::vector<std::string>>;
using Details = std::vector<std::pair<std::string, Detail>>;

/// For the failures that a caller can do something about. Unlike details, a guest has no say in it.
enum class Cause { other, container_gone, container_paused, no_slot, store_full_or_busy };

/// An expected failure, whose message names the cause and the fix. Functions throw it; between actors it
/// travels in a `Result`. Any other exception is a bug, and ends the actor that threw it.
struct Error : std::exception {
  Error(ErrorCode error_code, std::string text, Details facts = {}, Cause known_cause = Cause::other)
      : code(error_code), message(std::move(text)), details(std::move(facts)), cause(known_cause) {}

  const char* what() const noexcept override { return message.c_str(); }

  ErrorCode code;
  std::string message;
  Details details;
  Cause cause;
};

/// Whether the store may take the same write later. Any other store error is to be reported, not retried.
inline bool may_pass(const Error& error) { return error.cause == Cause::store_full_or_busy; }

template <class T>
using Result = tl::expected<T, Error>;

/// The result of work that yields nothing.
struct Done {};

/// The value, or throws the error.
template <class T>
T unwrap(Result<T> result) {
  if (!result) throw Error(std::move(result.error()));
  return std::move(*result);
}

/// Logs a bug, and gives the error that its caller gets.
Error internal_error(const std::exception& bug);

}  // namespace sandbox

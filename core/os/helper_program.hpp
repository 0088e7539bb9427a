#pragma once

#include <chrono>

#include "core/os/child_process.hpp"

namespace sandbox::os {

struct HelperCall {
  Program program;
  /// At most `PIPE_BUF` bytes.
  std::string input;
  std::chrono::milliseconds timeout;
  std::size_t max_output_bytes = 0;
};

struct HelperResult {
  int exit_code = 0;
  std::string output;
};

/// Runs a program for its answer. Standard error is dropped. Past a limit, it is killed.
HelperResult run_helper(const HelperCall& call);

}  // namespace sandbox::os

#pragma once

#include <chrono>

#include "core/os/child_process.hpp"

namespace sandbox::os {

struct HelperCall {
  Program program;
  std::string input;
  std::chrono::milliseconds timeout;
  std::size_t max_output_bytes = 0;
  /// Otherwise standard error is dropped.
  bool keeps_errors = false;
};

struct HelperResult {
  int exit_code = 0;
  std::string output;
  std::string errors;
};

/// Runs a program for its answer. Past a limit, it is killed.
HelperResult run_helper(const HelperCall& call);

}  // namespace sandbox::os

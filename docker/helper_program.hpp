#pragma once

#include <chrono>
#include <stdexcept>
#include <string>

#include "core/settings.hpp"

namespace sandbox::docker {

struct HelperCall {
  /// A name to find on `PATH`.
  std::string program;
  std::string argument;
  /// At most `PIPE_BUF` bytes.
  std::string input;
  std::chrono::milliseconds timeout;
  std::size_t max_output_bytes = 0;
};

struct HelperResult {
  /// 128 and the signal's number, if one ended it.
  int exit_code = 0;
  std::string output;
};

/// Completes a sentence that starts with the program's name, such as `is not on PATH`.
struct HelperError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs a program on the host with the server's variables, and with none of its descriptors, its terminal or
/// its working folder. Standard error is dropped. Past a limit, it is killed with its process group.
HelperResult run_helper(const HelperCall& call, const Settings& settings);

}  // namespace sandbox::docker

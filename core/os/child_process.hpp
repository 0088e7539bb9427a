#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <sys/types.h>

#include "core/base/environment.hpp"

namespace sandbox::os {

struct Program {
  /// The first is an absolute path, or a name to find on the `PATH` of `environment`.
  std::vector<std::string> argv;
  Environment environment;
};

/// Completes a sentence that starts with the program's name, such as `is not on PATH`.
struct HelperError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

HelperError not_started(int error);

/// Its absolute path. Throws `HelperError`.
std::string find_program(const Program& program);

/// A program on the host, which has none of the server's descriptors, its terminal or its working folder.
/// Unless it was seen to end, it is killed with its process group when this goes.
class ChildProcess {
 public:
  /// With no `errors`, standard error is dropped. Throws `HelperError`.
  ChildProcess(const Program& program, int input, int output, std::optional<int> errors = std::nullopt);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  /// Never waits. 128 and the signal's number, if one ended it.
  std::optional<int> exit_code();
  /// For one that ends at once.
  void await_end();

 private:
  pid_t pid_ = 0;
  bool has_ended_ = false;
};

}  // namespace sandbox::os

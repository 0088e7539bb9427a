#include "core/os/helper_program.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include "core/base/byte_size.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::os {
namespace {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw not_started(errno);
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }

  Descriptor reader;
  Descriptor writer;
};

}  // namespace

HelperResult run_helper(const HelperCall& call) {
  Pipe input;
  Pipe output;
  if (!write_all(input.writer.get(), call.input)) throw not_started(errno);
  input.writer = {};
  ::fcntl(output.reader.get(), F_SETFL, O_NONBLOCK);
  ChildProcess child(call.program, input.reader.get(), output.writer.get());

  const auto deadline = std::chrono::steady_clock::now() + call.timeout;
  std::string text;
  // Its exit is what counts, not the end of its output, which an agent that it started may hold open.
  while (true) {
    const auto exit_code = child.exit_code();
    read_all(output.reader.get(), [&](std::string_view bytes) {
      if (text.append(bytes).size() <= call.max_output_bytes) return;
      throw HelperError("printed more than " +
                        format_byte_size(static_cast<std::int64_t>(call.max_output_bytes)));
    });
    if (exit_code) return {*exit_code, std::move(text)};
    if (std::chrono::steady_clock::now() >= deadline) {
      throw HelperError(
          fmt::format("gave no answer within {} s", std::chrono::duration<double>(call.timeout).count()));
    }
    constexpr int kLookAgainMs = 10;
    pollfd readable{.fd = output.reader.get(), .events = POLLIN};
    ::poll(&readable, 1, kLookAgainMs);
  }
}

}  // namespace sandbox::os

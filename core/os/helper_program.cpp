#include "core/os/helper_program.hpp"

#include <thread>

#include <fmt/format.h>
#include <poll.h>

#include "core/base/byte_size.hpp"
#include "core/os/files.hpp"
#include "core/os/sockets.hpp"

namespace sandbox::os {
namespace {

/// It is read from its start.
Descriptor file_holding(std::string_view bytes) {
  auto file = make_unnamed_file();
  if (!file || !write_all(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) != 0)
    throw not_started(errno);
  return file;
}

std::string start_of(const Descriptor& file) {
  std::string text(4 * kKiB, '\0');
  text.resize(
      static_cast<std::size_t>(std::max<ssize_t>(::pread(file.get(), text.data(), text.size(), 0), 0)));
  return text;
}

}  // namespace

HelperResult run_helper(const HelperCall& call) {
  const auto input = file_holding(call.input);
  const auto errors = call.keeps_errors ? file_holding("") : Descriptor();
  auto output = open_pipe();
  if (!output.reader) throw not_started(errno);
  never_block(output.reader);
  ChildProcess child(call.program, input.get(), output.writer.get(),
                     errors ? std::optional(errors.get()) : std::nullopt);
  output.writer = {};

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
    if (exit_code) return {*exit_code, std::move(text), start_of(errors)};
    if (std::chrono::steady_clock::now() >= deadline) {
      throw HelperError(
          fmt::format("gave no answer within {} s", std::chrono::duration<double>(call.timeout).count()));
    }
    constexpr int kLookAgainMs = 10;
    pollfd readable{.fd = output.reader.get(), .events = POLLIN};
    ::poll(&readable, 1, kLookAgainMs);
    // It has closed its output, and is most likely about to end.
    if ((readable.revents & POLLHUP) != 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace sandbox::os

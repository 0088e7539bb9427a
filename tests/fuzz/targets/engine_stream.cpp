// The input is what the engine sends: once as an exec's stream, and once as the log of a pull.
#include "core/base/text.hpp"
#include "docker/exec_stream.hpp"
#include "docker/pull_log.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

/// Sends its chunks, and breaks.
class Recording : public net::Duplex {
 public:
  explicit Recording(Chunks chunks) : chunks_(std::move(chunks)) {}

  void start(Events events) override {
    for (const auto chunk : chunks_) events.received(chunk);
    events.broke("the recording ended");
  }
  void write(std::string_view /*bytes*/) override {}
  void close() override {}

 private:
  Chunks chunks_;
};

struct Unwrapped {
  std::string output;
  std::string reason;

  bool operator==(const Unwrapped&) const = default;
};

Unwrapped unwrap_exec(const Chunks& chunks) {
  Unwrapped result;
  docker::unwrap_exec_stream(std::make_shared<Recording>(chunks))
      ->start({.received = [&](std::string_view bytes) { result.output += bytes; },
               .broke = [&](const std::string& reason) { result.reason = reason; }});
  return result;
}

/// For a piece of under 256 bytes.
std::string with_header(char stream, std::string_view piece) {
  return std::string{stream, 0, 0, 0, 0, 0, 0, static_cast<char>(piece.size())}.append(piece);
}

void check_reason(const std::string& reason) {
  require(!trim(reason).empty(), "a failure has a reason");
  require(is_utf8(reason) && reason.size() <= 2000, "a reason is short, valid UTF-8");
}

void check_exec(std::string_view input, const Chunks& chunks) {
  const auto whole = unwrap_exec({input});
  require(whole == unwrap_exec(chunks), "the cuts make no difference to an exec");
  check_reason(whole.reason);

  std::string interleaved;
  for (const auto chunk : chunks) interleaved += with_header(1, chunk) + with_header(2, chunk);
  const auto unwrapped = unwrap_exec({interleaved});
  require(unwrapped.output == input, "standard output passes whole and alone");
  check_reason(unwrapped.reason);
}

docker::PullLog read_pull(const Chunks& chunks) {
  docker::PullLog log;
  for (const auto chunk : chunks) log.feed(chunk);
  log.finish();
  return log;
}

void check_pull(std::string_view input, const Chunks& chunks) {
  const auto whole = read_pull({input});
  const auto cut = read_pull(chunks);
  const auto progress = whole.progress();
  require(whole.failure() == cut.failure() && progress.describe() == cut.progress().describe(),
          "the cuts make no difference to a pull");
  require(progress.layers_done <= progress.layers &&
              std::cmp_less_equal(progress.layers, docker::PullLog::kMaxLayers),
          "layers are bounded");
  require(progress.downloaded_bytes >= 0 && progress.downloaded_bytes <= progress.total_bytes,
          "progress lies between nothing and all");
  if (whole.failure()) check_reason(*whole.failure());
}

void check(std::string_view input) {
  const auto chunks = chunks_of(input);
  check_exec(input, chunks);
  check_pull(input, chunks);
}

const Target target("engine_stream", check);

}  // namespace
}  // namespace sandbox::fuzz

#include "project/changes/binary_literal.hpp"

#include <array>
#include <stdexcept>

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

namespace sandbox::project {
namespace {

constexpr std::size_t kBytesPerLine = 52;

/// A letter for the length, then each four bytes as five digits of base 85.
void append_line(std::string_view bytes, std::string& text) {
  constexpr std::string_view kDigits =
      "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
  constexpr std::size_t kBeforeLetters = 9;
  text += kDigits[kBeforeLetters + bytes.size()];
  for (std::size_t start = 0; start < bytes.size(); start += 4) {
    std::uint32_t group = 0;
    for (auto at = start; at < start + 4; ++at) {
      group = group << 8U | (at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U);
    }
    for (std::uint32_t unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) text += kDigits[group / unit % 85];
  }
  text += '\n';
}

class Encoder {
 public:
  explicit Encoder(const ByteSink& sink) : sink_(sink) {
    if (deflateInit(&stream_, Z_BEST_SPEED) != Z_OK) throw std::runtime_error("zlib cannot start");
  }
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { deflateEnd(&stream_); }

  void add(std::string_view bytes, int flush) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 65536> block;
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(block.data());
      stream_.avail_out = block.size();
      deflate(&stream_, flush);
      packed_.append(block.data(), block.size() - stream_.avail_out);
    } while (stream_.avail_out == 0);
    write_lines(flush == Z_FINISH ? 1 : kBytesPerLine);
  }

 private:
  void write_lines(std::size_t shortest) {
    std::string text;
    std::size_t used = 0;
    for (; used + shortest <= packed_.size(); used += kBytesPerLine) {
      append_line(std::string_view(packed_).substr(used, kBytesPerLine), text);
    }
    packed_.erase(0, used);
    sink_(text);
  }

  const ByteSink& sink_;
  z_stream stream_{};
  std::string packed_;
};

}  // namespace

void write_binary_literal(std::int64_t size, const ByteSource& source, const ByteSink& sink) {
  sink(fmt::format("literal {}\n", size));
  Encoder encoder(sink);
  source([&](std::string_view bytes) { encoder.add(bytes, Z_NO_FLUSH); });
  encoder.add({}, Z_FINISH);
  sink("\n");
}

}  // namespace sandbox::project

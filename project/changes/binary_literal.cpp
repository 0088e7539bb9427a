#include "project/changes/binary_literal.hpp"

#include <array>
#include <memory>
#include <stdexcept>

#include <fmt/format.h>
#define ZLIB_CONST
#include <zlib.h>

namespace sandbox::project {
namespace {

/// A letter for the length, then each four bytes as five digits of base 85.
void append_base85_line(std::string_view bytes, std::string& text) {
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

}  // namespace

void write_binary_literal(const std::optional<FileVersion>& version, const Contents& contents,
                          const ByteSink& sink) {
  constexpr std::size_t kBytesPerLine = 52;
  sink(fmt::format("literal {}\n", version ? version->size : 0));
  z_stream stream{};
  if (deflateInit(&stream, Z_BEST_SPEED) != Z_OK) throw std::runtime_error("zlib cannot start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  std::string packed;
  const auto add = [&](std::string_view bytes, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 65536> block;
    do {
      stream.next_out = reinterpret_cast<Bytef*>(block.data());
      stream.avail_out = block.size();
      deflate(&stream, flush);
      packed.append(block.data(), block.size() - stream.avail_out);
    } while (stream.avail_out == 0);

    const auto shortest_line = flush == Z_FINISH ? 1 : kBytesPerLine;
    std::string text;
    std::size_t used = 0;
    for (; used + shortest_line <= packed.size(); used += kBytesPerLine) {
      append_base85_line(std::string_view(packed).substr(used, kBytesPerLine), text);
    }
    packed.erase(0, used);
    sink(text);
  };
  if (version) contents.read(version->digest, [&](std::string_view bytes) { add(bytes, Z_NO_FLUSH); });
  add({}, Z_FINISH);
  sink("\n");
}

}  // namespace sandbox::project

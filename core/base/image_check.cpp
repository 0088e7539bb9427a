#include "core/base/image_check.hpp"

#include <fmt/format.h>
#include <zlib.h>

namespace sandbox {
namespace {

constexpr std::size_t kMostPixelsOnASide = 8000;

struct Dimensions {
  std::size_t width = 0;
  std::size_t height = 0;
};

struct Damaged {};

/// Walks through a file's parts. Throws `Damaged` at the end of the bytes.
class ImageBytes {
 public:
  explicit ImageBytes(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t count) {
    if (count > rest_.size()) throw Damaged{};
    const auto taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  std::size_t big_endian(std::size_t count) {
    std::size_t number = 0;
    for (const char byte : take(count)) number = number << 8 | static_cast<unsigned char>(byte);
    return number;
  }

  std::size_t little_endian(std::size_t count) {
    std::size_t number = 0;
    for (std::size_t index = 0; index < count; ++index) number |= byte() << (8 * index);
    return number;
  }

  std::size_t byte() { return big_endian(1); }

 private:
  std::string_view rest_;
};

Dimensions walk_png(ImageBytes file) {
  file.take(8);
  Dimensions found;
  for (bool has_pixels = false;;) {
    const auto chunk = file.take(4 + file.big_endian(4));
    if (::crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()) != file.big_endian(4)) {
      throw Damaged{};
    }
    ImageBytes body(chunk);
    const auto type = body.take(4);
    if (type == "IHDR") found = {body.big_endian(4), body.big_endian(4)};
    has_pixels |= type == "IDAT";
    if (type == "IEND") return has_pixels ? found : Dimensions{};
  }
}

Dimensions walk_jpeg(ImageBytes file) {
  Dimensions found;
  for (bool has_pixels = false;;) {
    while (file.byte() != 0xFF) {
    }
    auto marker = file.byte();
    while (marker == 0xFF) marker = file.byte();
    if (marker == 0xD9) return has_pixels ? found : Dimensions{};
    // An escaped byte, a restart and the start of the file have no length.
    if (marker <= 0x01 || (marker >= 0xD0 && marker <= 0xD8)) continue;
    ImageBytes segment(file.take(file.big_endian(2) - 2));
    has_pixels |= marker == 0xDA;
    // The three others in this range hold tables.
    if (marker >> 4 == 0xC && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      segment.take(1);
      found.height = segment.big_endian(2);
      found.width = segment.big_endian(2);
    }
  }
}

Dimensions walk_gif(ImageBytes file) {
  const auto skip_colours = [&](std::size_t flags) {
    file.take((flags & 0x80) != 0 ? 6U << (flags & 7) : 0);
  };
  file.take(6);
  const Dimensions found{file.little_endian(2), file.little_endian(2)};
  skip_colours(file.big_endian(3) >> 16);
  for (bool has_pixels = false;;) {
    const auto block = file.byte();
    if (block == ';') return has_pixels ? found : Dimensions{};
    if (block != ',' && block != '!') throw Damaged{};
    if (block == ',') {
      has_pixels = true;
      file.take(8);
      skip_colours(file.byte());
    }
    file.take(1);
    while (!file.take(file.byte()).empty()) {
    }
  }
}

Dimensions walk_webp(ImageBytes file) {
  file.take(4);
  ImageBytes content(file.take(file.little_endian(4)));
  content.take(4);
  const auto type = content.take(4);
  ImageBytes chunk(content.take(content.little_endian(4)));
  if (type == "VP8L") {
    const auto bits = chunk.little_endian(5) >> 8;
    return {(bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1};
  }
  chunk.take(type == "VP8X" ? 4 : 6);
  if (type == "VP8X") return {chunk.little_endian(3) + 1, chunk.little_endian(3) + 1};
  return {chunk.little_endian(2) & 0x3FFF, chunk.little_endian(2) & 0x3FFF};
}

}  // namespace

std::optional<std::string> why_not_shown(std::string_view mime_type, std::string_view bytes) try {
  const auto walk = mime_type == "image/png"    ? walk_png
                    : mime_type == "image/jpeg" ? walk_jpeg
                    : mime_type == "image/gif"  ? walk_gif
                                                : walk_webp;
  const auto [width, height] = walk(ImageBytes(bytes));
  if (width == 0 || height == 0) throw Damaged{};
  if (width <= kMostPixelsOnASide && height <= kMostPixelsOnASide) return std::nullopt;
  return fmt::format("it has {} by {} pixels, and models take {} on a side", width, height,
                     kMostPixelsOnASide);
} catch (const Damaged&) {
  return "it is cut off or damaged";
}

}  // namespace sandbox

#include "core/base/file_formats.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace sandbox {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  FileFormat format;
  std::size_t offset = 0;
};

constexpr std::array kSignatures{
    Signature{"\x89PNG\r\n\x1A\n", {"image/png", true}},
    Signature{"\xFF\xD8\xFF", {"image/jpeg", true}},
    Signature{"GIF87a", {"image/gif", true}},
    Signature{"GIF89a", {"image/gif", true}},
    Signature{"WEBPVP8", {"image/webp", true}, 8},
    Signature{"\177ELF", {"application/x-executable"}},
    Signature{"\0asm"sv, {"application/wasm"}},
    Signature{"PK\x03\x04", {"application/zip"}},
    Signature{"\x1F\x8B", {"application/gzip"}},
    Signature{"SQLite format 3", {"application/vnd.sqlite3"}},
    Signature{"ustar", {"application/x-tar"}, 257},
    Signature{"\xFF\xFE", {"text/plain; charset=utf-16le"}},
    Signature{"\xFE\xFF", {"text/plain; charset=utf-16be"}},
};

}  // namespace

std::optional<FileFormat> binary_format_of(std::string_view start) {
  constexpr std::size_t kSampleBytes = 8000;
  if (start.starts_with("%PDF-")) return FileFormat{"application/pdf"};
  // Text may well start with the letters of a signature, but holds no NUL.
  const auto sample = utf8_head(start, kSampleBytes);
  const auto nuls = std::ranges::count(sample, '\0');
  if (nuls == 0) return std::nullopt;
  for (const auto& [bytes, format, offset] : kSignatures) {
    if (start.size() > offset && start.substr(offset).starts_with(bytes)) return format;
  }
  // Or just a stray one, as a log may have.
  if (nuls * 20 < std::ssize(sample) && is_utf8(sample)) return std::nullopt;
  return FileFormat{"application/octet-stream"};
}

}  // namespace sandbox

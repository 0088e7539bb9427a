// What an agent sees of one path in a sandbox.
#pragma once

#include "core/backend/guest.hpp"
#include "core/model/experiment.hpp"
#include "core/model/settings.hpp"

namespace sandbox::project {

/// Of a text file or a folder's listing. The first line is 1.
struct LineRange {
  std::optional<std::int64_t> start_line;
  std::optional<std::int64_t> line_count;
};

struct Image {
  std::string mime_type;
  std::string bytes;
};

struct FileView {
  /// Lines of a text file or a listing, or the description of a binary file.
  std::string text;
  std::optional<Image> image;
  /// Says how to go on if less came than was asked for.
  std::optional<std::string> warning;
};

/// Reads no more of the file than it needs, and holds no more than it returns.
FileView view_path(const std::string& path, const LineRange& range, const std::string& workspace,
                   Guest& guest, const Settings& settings);

enum class Encoding { text, base64 };
constexpr auto names_of(Encoding /*tag*/) { return std::array{"utf-8", "base64"}; }

/// A whole file's bytes, in base 64.
FileView view_bytes(const std::string& path, const LineRange& range, const std::string& workspace,
                    Guest& guest, const Settings& settings);

}  // namespace sandbox::project

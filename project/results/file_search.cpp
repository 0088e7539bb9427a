#include "project/results/file_search.hpp"

#include <utility>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"

namespace sandbox::project {

bool search_files(FileTree& tree, const std::string& top, std::set<std::string_view> passed_over,
                  const std::function<void(const FileInfo&)>& found) {
  constexpr std::int64_t kMaxEntries = 200'000;
  constexpr std::size_t kMaxDepth = 10;
  struct TooMany {};
  passed_over.insert({"node_modules", ".git", ".venv", "venv", "__pycache__", ".gradle", ".m2"});
  std::vector<std::string> folders{top};
  std::int64_t entries = 0;
  std::int64_t path_bytes = 0;
  const auto observe = [&](FileInfo file) {
    path_bytes += std::ssize(file.path);
    if (++entries > kMaxEntries || path_bytes > 256 * kMiB) throw TooMany{};
    if (file.kind == FileKind::file) found(file);
    if (file.kind == FileKind::folder && !passed_over.contains(base_name(file.path)))
      folders.push_back(std::move(file.path));
  };
  try {
    for (std::size_t depth = 0; depth < kMaxDepth && !folders.empty(); ++depth)
      tree.list(std::exchange(folders, {}), observe);
    return true;
  } catch (const TooMany&) {
    return false;
  }
}

}  // namespace sandbox::project

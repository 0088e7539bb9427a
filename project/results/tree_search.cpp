#include "project/results/tree_search.hpp"

#include <utility>

#include "core/base/paths.hpp"

namespace sandbox::project {
namespace {

struct SearchedEnough {};

}  // namespace

bool search_tree(FileTree& tree, const std::string& top, int max_depth,
                 const std::set<std::string_view>& passed_over,
                 const std::function<bool(const FileInfo&)>& visit) try {
  constexpr std::int64_t kMaxEntries = 200'000;
  std::vector<std::string> folders{top};
  std::int64_t entries = 0;
  for (int depth = 0; depth < max_depth && !folders.empty(); ++depth) {
    tree.list(std::exchange(folders, {}), [&](FileInfo file) {
      if (++entries > kMaxEntries) throw SearchedEnough{};
      if (file.kind == FileKind::folder && passed_over.contains(base_name(file.path))) return;
      if (!visit(file)) throw SearchedEnough{};
      if (file.kind == FileKind::folder) folders.push_back(std::move(file.path));
    });
  }
  return true;
} catch (const SearchedEnough&) {
  return false;
}

}  // namespace sandbox::project

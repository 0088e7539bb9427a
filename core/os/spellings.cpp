#include "core/os/spellings.hpp"

#include <filesystem>

#include "core/base/paths.hpp"

namespace sandbox::os {

bool Spellings::differs(std::string_view path) {
  for (; !path.empty(); path = parent_of(path)) {
    const auto [known, is_new] = names_by_folder_.try_emplace(std::string(parent_of(path)));
    auto& [folder, names] = *known;
    if (is_new) {
      std::error_code error;
      for (std::filesystem::directory_iterator entry(join_path(root_, folder), error), end;
           !error && entry != end; entry.increment(error))
        names.insert(entry->path().filename());
    }
    // A folder that cannot be listed tells nothing.
    if (!names.empty() && !names.contains(base_name(path))) return true;
  }
  return false;
}

}  // namespace sandbox::os

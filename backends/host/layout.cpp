#include "backends/host/layout.hpp"

#include "guest/shared/codec.hpp"

namespace sandbox::host {
namespace {

struct StoredPair {
  std::string first;
  std::string second;
  static auto fields(auto& self) { return std::tie(self.first, self.second); }
};

struct StoredLoan {
  LentFolder folder;
  static auto fields(auto& self) {
    return std::tie(self.folder.source, self.folder.target, self.folder.kind, self.folder.only);
  }
};

using StoredPairs = std::vector<StoredPair>;

StoredPairs pairs_of(const auto& map) {
  StoredPairs pairs;
  for (const auto& [key, value] : map) pairs.push_back({key, value});
  return pairs;
}

}  // namespace

std::string encode_layout(const Layout& layout) {
  std::vector<StoredLoan> lent;
  lent.reserve(layout.lent.size());
  for (const auto& it : layout.lent) lent.push_back({it});
  return wire::encode(layout.shown, layout.program_folders, layout.searched, layout.libraries,
                      pairs_of(layout.links), pairs_of(layout.variables), lent, layout.excluded,
                      layout.is_read_only);
}

std::optional<Layout> decode_layout(std::string_view bytes) try {
  wire::Reader reader(bytes);
  Layout layout;
  for (auto* paths : {&layout.shown, &layout.program_folders, &layout.searched, &layout.libraries}) {
    for (auto& path : reader.read<Strings>()) paths->insert(std::move(path));
  }
  for (const auto& it : reader.read<StoredPairs>()) layout.links[it.first] = it.second;
  for (const auto& it : reader.read<StoredPairs>()) layout.variables[it.first] = it.second;
  for (const auto& it : reader.read<std::vector<StoredLoan>>()) layout.lent.push_back(it.folder);
  layout.excluded = reader.read<Strings>();
  layout.is_read_only = reader.read<bool>();
  return layout;
} catch (const wire::Malformed&) {
  return std::nullopt;
}

}  // namespace sandbox::host

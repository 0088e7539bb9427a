#include "project/environment/toolchains/installed.hpp"

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <unordered_map>

#include <fcntl.h>

#include "core/base/paths.hpp"
#include "core/os/change_stamp.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::environment {

Installed::Installed(std::string root, std::vector<LentFolder> lent)
    : root_(std::move(root)),
      lent_(std::move(lent)),
      top_(std::make_shared<const Descriptor>(::open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC))) {}

bool Installed::has(const std::string& folder) const {
  return std::ranges::count(lent_, join_path(root_, folder), &LentFolder::source) > 0;
}

Strings Installed::in(const std::string& folder) const {
  Strings names;
  for (const auto& it : lent_) {
    if (parent_of(it.source) == normalise_path(join_path(root_, folder)))
      names.emplace_back(base_name(it.source));
  }
  return names;
}

Strings Installed::names_in(const std::string& folder) const {
  Strings names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(join_path(root_, folder), error), end;
       !error && entry != end; entry.increment(error))
    names.push_back(entry->path().filename());
  return names;
}

bool Installed::is_link(const std::string& path) const {
  std::error_code missing;
  return std::filesystem::is_symlink(join_path(root_, path), missing);
}

std::string Installed::text(const std::string& path) const {
  return plain_text(project::read_host_file(join_path(root_, path)).value_or(""));
}

Json Installed::json(const std::string& path) const {
  auto parsed = Json::parse(text(path), nullptr, false);
  return parsed.is_discarded() ? Json() : parsed;
}

std::optional<std::string> Installed::version_in(const std::string& path) const {
  constexpr std::size_t kMostKept = 10'000;
  static std::mutex mutex;
  static std::unordered_map<std::string, std::pair<std::uint64_t, std::string>> earlier;
  const auto file = join_path(root_, path);
  const auto stamp = os::change_stamp(top_->get(), path);
  std::unique_lock lock(mutex);
  if (const auto known = earlier.find(file); known != earlier.end() && known->second.first == stamp)
    return known->second.second;
  lock.unlock();
  const auto manifest = json(path);
  std::error_code gone;
  // A link that leaves the project, as `npm link` makes, leads nowhere in a sandbox.
  if (manifest.is_null() || !is_within(std::filesystem::canonical(file, gone).native(), root_))
    return std::nullopt;
  auto version = text_at(manifest, "/version");
  lock.lock();
  if (earlier.size() > kMostKept) earlier.clear();
  if (stamp != 0) earlier[file] = {stamp, version};
  return version;
}

}  // namespace sandbox::environment

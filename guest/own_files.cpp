#include "guest/own_files.hpp"

#include <array>

#include <mntent.h>
#include <sys/xattr.h>

#include "guest/system.hpp"

namespace sandbox::guest {

std::set<std::string> paths_never_copied() {
  std::set<std::string> paths{"/.sandbox-mcp/guest", wire::kPrivateFolder, wire::kKeptFolder,
                              "/etc/hostname",       "/etc/hosts",         "/etc/resolv.conf"};
  const std::unique_ptr<FILE, int (*)(FILE*)> mounts(::setmntent("/proc/self/mounts", "r"), ::endmntent);
  if (!mounts) refuse_with_errno("cannot list the mounts");
  while (const auto* mount = ::getmntent(mounts.get())) paths.emplace(mount->mnt_dir);
  return paths;
}

std::vector<std::string> paths_in(const std::string& folder) {
  const auto start = folder + "/";
  auto paths = names_in(start);
  if (paths.empty()) refuse_with_errno("cannot list " + start);
  std::erase_if(paths, [](const std::string& name) { return name == "." || name == ".."; });
  for (auto& name : paths) name.insert(0, start);
  return paths;
}

void refuse_extended_attributes(const std::string& path) {
  // The engine gives each container a label of its own.
  constexpr std::string_view kLabel("security.selinux\0", 17);
  // With room for the overlay's own, which it leaves out afterwards.
  std::array<char, 1024> names{};
  const auto size = ::llistxattr(or_root(path), names.data(), names.size());
  const std::string_view found(names.data(), size < 0 ? 0 : static_cast<std::size_t>(size));
  if ((size < 0 && errno != ENOTSUP) || (!found.empty() && found != kLabel))
    throw Refusal(std::string(or_root(path)) + " has extended attributes");
}

}  // namespace sandbox::guest

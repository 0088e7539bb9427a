#include "guest/workspace.hpp"

#include <array>
#include <climits>

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

/// Like `realpath`, but the path need not exist.
std::string resolve_links(std::string rest) {
  int links_left = 40;
  std::string resolved;
  while (!rest.empty()) {
    const auto name = take_until('/', rest);
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      resolved = split_path(resolved).first;
      continue;
    }
    auto next = resolved;
    next.append("/").append(name);
    const auto target = link_target(AT_FDCWD, next);
    if (target.empty()) {
      resolved = std::move(next);
      continue;
    }
    if (--links_left < 0) throw Refusal("its links form a loop");
    if (target.starts_with('/')) resolved.clear();
    rest.insert(0, target + "/");
  }
  return resolved;
}

}  // namespace

Workspace::Workspace(const std::string& path, Account owner)
    : root_(resolve_links(path)), owner_(std::move(owner)) {
  for (auto end = root_.find('/', 1); end != std::string::npos; end = root_.find('/', end + 1)) {
    ::mkdir(root_.substr(0, end).c_str(), 0755);
  }
  ::mkdir(root_.c_str(), 0755);
  const auto folder = open_folder("");
  if (!folder) refuse_with_errno("cannot open the workspace " + root_);
  hand_over(folder.get());
}

std::string Workspace::resolve(const std::string& path) const {
  const auto resolved = resolve_links(absolute(path));
  if (resolved == root_) return "";
  if (!resolved.starts_with(root_ + "/")) {
    throw Refusal("a link leads out of the workspace", wire::Failure::Kind::outside_workspace);
  }
  return resolved.substr(root_.size() + 1);
}

Descriptor Workspace::open_folder(const std::string& path, IfMissing if_missing) const {
  constexpr int kFlags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  const auto enter = [&](int parent, const std::string& name) {
    if (if_missing == IfMissing::make && ::mkdirat(parent, name.c_str(), 0755) == 0) hand_over(parent, name);
    return Descriptor(::openat(parent, name.c_str(), kFlags));
  };
  auto folder = enter(AT_FDCWD, root_.empty() ? "/" : root_);
  if (folder && path.find('/') != std::string::npos) {
    // In one call where the kernel can, since a call for each name makes deep trees slow.
    open_how how{.flags = kFlags, .resolve = RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH};
    Descriptor found(static_cast<int>(::syscall(SYS_openat2, folder.get(), path.c_str(), &how, sizeof how)));
    if (found) return found;
  }
  for (auto rest = path; folder && !rest.empty();) folder = enter(folder.get(), take_until('/', rest));
  return folder;
}

void Workspace::hand_over(int folder, const std::string& name) const {
  if (owner_.is_guest()) return;
  if (::fchownat(folder, name.c_str(), owner_.uid, owner_.gid, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) != 0 &&
      errno != EROFS) {
    refuse_with_errno("cannot give a file to the sandbox's user");
  }
}

std::pair<std::string, std::string> split_path(const std::string& path) {
  const auto slash = path.rfind('/');
  if (slash == std::string::npos) return {"", path};
  return {path.substr(0, slash), path.substr(slash + 1)};
}

std::string link_target(int folder, const std::string& name) {
  std::array<char, PATH_MAX> target{};
  const auto size = ::readlinkat(folder, name.c_str(), target.data(), target.size());
  return {target.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

}  // namespace sandbox::guest

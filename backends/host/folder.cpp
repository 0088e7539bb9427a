#include "backends/host/folder.hpp"

#include <filesystem>
#include <fstream>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "backends/host/trees.hpp"
#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "core/os/sockets.hpp"
#include "guest/shared/keeper.hpp"
#include "net/transport/failures.hpp"

namespace sandbox::host {
namespace {

/// `call` is `bind` or `connect`. It goes through the open folder, since a socket's path must be short.
Descriptor socket_at_door(int (*call)(int, const sockaddr*, socklen_t), const std::string& folder) {
  const Descriptor pin(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  sockaddr_un address{AF_UNIX, {}};
  fmt::format_to(address.sun_path, "/proc/self/fd/{}/door", pin.get());
  auto socket = os::open_socket(AF_UNIX);
  const bool is_there =
      pin && socket && call(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  return is_there ? std::move(socket) : Descriptor();
}

/// As `chattr +T`. Ext4 then puts each in another part of the disk, where it need not search past the files
/// of the sandboxes that were just removed.
void spread_inner_folders(const std::string& path) {
  const Descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  int flags = 0;
  if (::ioctl(folder.get(), FS_IOC_GETFLAGS, &flags) != 0) return;
  flags |= FS_TOPDIR_FL;
  ::ioctl(folder.get(), FS_IOC_SETFLAGS, &flags);
}

}  // namespace

std::string SandboxFolder::lent(std::size_t index, const std::string& part) const {
  return fmt::format("{}/lent/{}/{}", path_, index, part);
}

bool SandboxFolder::exists() const { return ::access(path_.c_str(), F_OK) == 0; }

void SandboxFolder::make() const {
  if (const std::string all(parent_of(path_)); ::mkdir(all.c_str(), 0700) == 0) spread_inner_folders(all);
  if (::mkdir(path_.c_str(), 0700) != 0) throw storage_error("make", path_);
  // Here alone, or one who looks at a folder could keep it from being removed.
  TreeMaker(path_).file("lock");
}

std::string SandboxFolder::read(const std::string& name) const {
  std::string bytes;
  const Descriptor file(::open((*this / name).c_str(), O_RDONLY | O_CLOEXEC));
  read_all(file.get(), [&](std::string_view more) { bytes += more; });
  return bytes;
}

std::optional<Layout> SandboxFolder::read_layout() const { return decode_layout(read("layout")); }

void SandboxFolder::write_layout(const Layout& layout) const {
  const auto draft = *this / "layout.new";
  if (!(std::ofstream(draft, std::ios::binary) << encode_layout(layout) << std::flush) ||
      ::rename(draft.c_str(), (*this / "layout").c_str()) != 0)
    throw storage_error("write", draft);
}

Descriptor SandboxFolder::try_lock() const {
  Descriptor lock(::open((*this / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(lock) : Descriptor();
}

Descriptor SandboxFolder::stop() const {
  using namespace std::chrono_literals;
  for (const auto deadline = std::chrono::steady_clock::now() + 30s;
       std::chrono::steady_clock::now() < deadline;) {
    if (auto lock = try_lock(); lock || ::access((*this / "lock").c_str(), F_OK) != 0) return lock;
    write_all(
        Descriptor(::open((*this / keeper::kStopPipe).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC)).get(),
        "!");
    std::this_thread::sleep_for(1ms);
  }
  throw net::backend_error("The sandbox's processes have not ended 30 s after a kill. Call again.");
}

Descriptor SandboxFolder::open_door() const {
  ::unlink((*this / "door").c_str());
  auto listener = socket_at_door(::bind, path_);
  if (!listener || ::listen(listener.get(), SOMAXCONN) != 0) throw storage_error("make", *this / "door");
  return listener;
}

Descriptor SandboxFolder::enter() const { return socket_at_door(::connect, path_); }

Strings SandboxFolder::trees_named(const Strings& parts) const {
  Strings trees;
  for (std::size_t index = 0, count = read_layout().value_or(Layout{}).lent.size(); index < count; ++index) {
    for (const auto& part : parts) trees.push_back(fmt::format("lent/{}/{}", index, part));
  }
  return trees;
}

std::int64_t SandboxFolder::copy_to(const SandboxFolder& other, const std::set<std::string>& left_out,
                                    std::int64_t most_bytes) const {
  auto bytes = copy_tree(*this / "root", other / "root", Owner::sandbox, left_out, most_bytes);
  const TreeMaker maker(other.path());
  for (const auto& tree : trees_named({"upper", "copy"})) {
    maker.folder(parent_of(tree));
    bytes += copy_tree(*this / tree, other / tree, Owner::sandbox, {}, most_bytes - bytes);
  }
  for (const auto& tree : trees_named({"frozen"})) link_tree(*this / tree, other / tree);
  return bytes;
}

std::int64_t SandboxFolder::freeze(std::size_t index, const std::string& source,
                                   const std::set<std::string>& left_out, std::int64_t most_bytes) const {
  const auto has = [&](const char* part) { return ::access(lent(index, part).c_str(), F_OK) == 0; };
  if (has("frozen") || has("copy")) return 0;
  // The user may have put a link there since.
  if (std::error_code gone; std::filesystem::canonical(source, gone) != source) return 0;
  return copy_tree(source, lent(index, "frozen"), Owner::user, left_out, most_bytes);
}

void SandboxFolder::flush() const {
  if (!os::flush_file_system_of(Descriptor(::open(path_.c_str(), O_RDONLY | O_CLOEXEC)).get()))
    throw storage_error("write", path_);
}

std::int64_t SandboxFolder::measure() const {
  auto bytes = measure_tree(*this / "root") + measure_tree(*this / "shm");
  for (const auto& tree : trees_named({"upper", "copy"})) bytes += measure_tree(*this / tree);
  return bytes;
}

void SandboxFolder::remove() const {
  // First, so that nobody starts it again.
  ::unlink((*this / "layout").c_str());
  const auto lock = stop();
  remove_tree(path_);
}

}  // namespace sandbox::host

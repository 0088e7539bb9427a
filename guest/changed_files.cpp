#include "guest/changed_files.hpp"

#include <array>
#include <climits>
#include <csignal>
#include <cstdio>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{256} * 1024;

bool is_clusters_own(const std::string& path) {
  static const std::set<std::string_view> own{"/proc",      "/sys",          "/dev",
                                              "/etc/hosts", "/etc/hostname", "/etc/resolv.conf"};
  return own.contains(path) || path.starts_with("/.sandbox-mcp");
}

void print_record(const std::string& record) {
  constexpr unsigned kPatienceSeconds = 60;
  ::alarm(kPatienceSeconds);
  if (!write_all(STDOUT_FILENO, wire::encode(record))) refuse_with_errno("cannot print");
}

void pack(const std::string& path, const struct stat& file) {
  wire::Owned first{{path, file.st_mode, nanoseconds(file.st_mtim)}, file.st_uid, file.st_gid};
  if (S_ISLNK(file.st_mode)) {
    std::array<char, PATH_MAX> target{};
    if (::readlink(path.c_str(), target.data(), target.size() - 1) < 0)
      refuse_with_errno("cannot read " + path);
    first.piece.content = target.data();
  }
  print_record(wire::encode(first));
  if (!S_ISREG(file.st_mode)) return;
  const Descriptor source(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!source) refuse_with_errno("cannot read " + path);
  for (std::string bytes; !(bytes = read_some(source.get(), kPieceBytes)).empty();)
    print_record(wire::encode(wire::Owned{{.content = bytes}}));
}

void pack_all_since(std::int64_t start_ns) {
  for (std::vector<std::string> due{""}; !due.empty();) {
    const auto folder = std::move(due.back()) + "/";
    due.pop_back();
    for (const auto& name : names_in(folder)) {
      auto path = folder + name;
      struct stat file{};
      if (name == "." || name == ".." || is_clusters_own(path) || ::lstat(path.c_str(), &file) != 0) continue;
      const bool is_kept = S_ISREG(file.st_mode) || S_ISDIR(file.st_mode) || S_ISLNK(file.st_mode);
      if (is_kept && nanoseconds(file.st_ctim) >= start_ns) pack(path, file);
      if (S_ISDIR(file.st_mode)) due.push_back(std::move(path));
    }
  }
  print_record("");
}

std::string read_exactly(std::size_t count) {
  std::string bytes(count, 0);
  if (std::fread(bytes.data(), 1, count, stdin) != count) throw Refusal("the archive ends too early");
  return bytes;
}

/// Gives the file to write to, if it is one.
Descriptor make(const wire::Owned& entry) {
  const auto& piece = entry.piece;
  const char* path = piece.path.c_str();
  Descriptor file;
  ::unlink(path);
  if (S_ISREG(piece.mode)) file = Descriptor(::open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
  const bool is_made = S_ISDIR(piece.mode)   ? ::mkdir(path, 0700) == 0 || errno == EEXIST
                       : S_ISLNK(piece.mode) ? ::symlink(piece.content.c_str(), path) == 0
                                             : static_cast<bool>(file);
  if (!is_made || ::lchown(path, entry.uid, entry.gid) != 0 ||
      (!S_ISLNK(piece.mode) && ::chmod(path, piece.mode & ALLPERMS) != 0))
    refuse_with_errno("cannot make " + piece.path);
  return file;
}

void set_time(const wire::Piece& piece) {
  const auto time = as_timespec(piece.modified_ns);
  const std::array times{time, time};
  ::utimensat(AT_FDCWD, piece.path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

}  // namespace

void pack_changed_files() {
  // The runtime makes this link at each start.
  struct stat start{};
  if (::lstat("/dev/fd", &start) != 0) refuse_with_errno("cannot date the start");
  // The others must go on even if the server leaves, or stops reading.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGALRM, [](int /*number*/) {
    ::kill(-1, SIGCONT);
    ::_exit(1);
  });
  const std::shared_ptr<void> resume(nullptr, [](void* /*nothing*/) { ::kill(-1, SIGCONT); });
  ::kill(-1, SIGSTOP);
  pack_all_since(nanoseconds(start.st_ctim));
}

void unpack_changed_files() {
  wire::Piece current;
  Descriptor file;
  while (const auto length = wire::decode<std::uint32_t>(read_exactly(sizeof(std::uint32_t)))) {
    if (length > 2 * kPieceBytes) throw Refusal("the archive is damaged");
    const auto entry = wire::decode<wire::Owned>(read_exactly(length));
    if (!entry.piece.path.empty()) {
      current = entry.piece;
      file = make(entry);
    } else if (!write_all(file.get(), entry.piece.content)) {
      refuse_with_errno("cannot write " + current.path);
    }
    set_time(current);
  }
}

}  // namespace sandbox::guest

#include "backends/host/workspace_writer.hpp"

#include <ranges>

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/paths.hpp"
#include "guest/shared/file_times.hpp"

namespace sandbox::host {
namespace {

void set_mode_and_date(const Descriptor& file, const FileInfo& info) {
  if (::fchmod(file.get(), info.permissions & 0777U) != 0 ||
      ::futimens(file.get(), file_times_at(info.modified_ns).data()) != 0)
    throw storage_error("set the mode and time of", info.path);
}

}  // namespace

void WorkspaceWriter::add(const FileInfo& info) {
  if (cancellation_.stop_requested()) throw Error(ErrorCode::experiment_destroyed, "It was cancelled.");
  close_file();
  if (!parent_ || parent_of(info.path) != parent_of(current_.path))
    parent_ = root_.folder(join_path(workspace_, parent_of(info.path)));
  current_ = info;
  const std::string name(base_name(info.path));
  bool is_made = false;
  if (info.kind == FileKind::folder) {
    // It may be on the way to a mount.
    is_made = ::mkdirat(parent_.get(), name.c_str(), 0755) == 0 || errno == EEXIST;
    folders_.push_back(info);
  } else if (info.kind == FileKind::link) {
    is_made = ::symlinkat(info.link_target.c_str(), parent_.get(), name.c_str()) == 0 &&
              ::utimensat(parent_.get(), name.c_str(), file_times_at(info.modified_ns).data(),
                          AT_SYMLINK_NOFOLLOW) == 0;
  } else {
    file_ = Descriptor(::openat(parent_.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    is_made = static_cast<bool>(file_);
  }
  if (!is_made) throw storage_error("copy", info.path);
}

void WorkspaceWriter::write(std::string_view bytes) {
  if (!write_all(file_.get(), bytes)) throw storage_error("copy", current_.path);
}

void WorkspaceWriter::remove(const std::string& /*path*/) {
  throw std::logic_error("a new workspace has nothing to remove");
}

void WorkspaceWriter::finish() {
  close_file();
  for (const auto& folder : std::views::reverse(folders_))
    set_mode_and_date(root_.folder(join_path(workspace_, folder.path)), folder);
}

void WorkspaceWriter::close_file() {
  if (const auto file = std::exchange(file_, {})) set_mode_and_date(file, current_);
}

}  // namespace sandbox::host

#include "project/merge/host_writer.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <ranges>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "core/os/spellings.hpp"
#include "project/host/host_tree.hpp"
#include "project/merge/merge_plan.hpp"
#include "project/merge/name_clashes.hpp"

namespace sandbox::project {
namespace {

bool is_folder(const std::optional<FileVersion>& version) {
  return version && version->kind == FileKind::folder;
}

Conflict conflict_at(const Step& step) {
  return {step.path, "the host changed it, or its folder, at that very moment"};
}

std::string name_in_folder(const std::string& path) { return std::string(base_name(path)); }

/// A server that runs as root, as in a container, must not leave root's files in someone's project. Anyone
/// else can give only a group, so failing is no error.
void take_owner(int folder, const std::string& name, int model) {
  struct stat status{};
  if (::fstat(model, &status) != 0) return;
  if (::fchownat(folder, name.c_str(), status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW) == 0) return;
  [[maybe_unused]] const int result =
      ::fchownat(folder, name.c_str(), static_cast<uid_t>(-1), status.st_gid, AT_SYMLINK_NOFOLLOW);
}

bool is_hidden(std::string_view path) { return base_name(path).starts_with(".sandbox-mcp-"); }

}  // namespace

HostWriter::HostWriter(ProjectFolder& project, const Contents& contents, const std::string& id,
                       const std::vector<Step>& steps)
    : project_(project), contents_(contents) {
  // The folders that a step makes or removes can hold no hidden names.
  std::set<std::string_view> passing_folders;
  for (const auto& step : steps) {
    if (is_folder(step.from) || is_folder(step.to)) passing_folders.insert(step.path);
  }
  for (const auto& step : steps) {
    auto folder = parent_of(step.path);
    while (passing_folders.contains(folder)) folder = parent_of(folder);
    const auto stem = join_path(folder, fmt::format(".sandbox-mcp-{}-{}", id, steps_.size()));
    const auto kept = join_path(folder, fmt::format("{}.kept-{}", utf8_head(base_name(step.path), 200), id));
    steps_.push_back({step, stem + ".new", stem + ".old", stem + ".again", kept});
  }
}

std::optional<Conflict> HostWriter::stage() {
  for (const auto& step : steps_) {
    if (as_file(step.to) && !stage_file(step, *step.to, step.fresh)) return conflict_at(step);
  }
  flush();
  return std::nullopt;
}

std::optional<Conflict> HostWriter::switch_over() {
  for (const auto& step : steps_) {
    if (!take(step)) return clash_of_names(step, project_).value_or(conflict_at(step));
  }
  flush();
  return std::nullopt;
}

void HostWriter::replace_lost_files() {
  finish_moves();
  for (const auto& step : steps_) {
    if (!as_file(step.from) || project_.look(step.old) || project_.look(step.kept)) continue;
    const auto present = project_.look(step.path);
    const bool was_never_moved =
        step.to ? project_.look(step.fresh).has_value() : present && present->kind != FileKind::folder;
    if ((present && was_never_moved) || project_.holds(step.path, step.from)) continue;
    remove(step.replacement);
    if (stage_file(step, *step.from, step.replacement) && move(step.replacement, step.old)) continue;
    warnings_.push_back(fmt::format("'{}' was not put back, since its folder has gone.", step.path));
  }
}

std::vector<std::string> HostWriter::switch_back() {
  finish_moves();
  for (const auto& step : std::views::reverse(steps_)) take_back(step);
  flush();
  return std::exchange(warnings_, {});
}

void HostWriter::unstage() {
  for (const auto& step : steps_) remove(step.fresh);
  flush();
}

std::vector<std::string> HostWriter::clear_up() {
  for (const auto& step : steps_) {
    if (!as_file(step.from) || !project_.look(step.old)) continue;
    // A program that had the file open can still write to it.
    project_.holds(step.old, step.from) ? remove(step.old) : keep_beside(step, step.old);
  }
  return std::exchange(warnings_, {});
}

bool HostWriter::stage_file(const Step& step, const FileVersion& version, const std::string& path) {
  const auto folder = project_.open_folder(parent_of(path));
  if (!folder) return false;
  const auto name = name_in_folder(path);
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw project_.failure("write", step.path);
  };
  Digest written(Digest::sha256);
  if (version.kind == FileKind::link) {
    const auto target = contents_.get(version.digest);
    written.add(target);
    check(::symlinkat(target.c_str(), folder.get(), name.c_str()) == 0);
    take_owner(folder.get(), name, folder.get());
  } else {
    const Descriptor file(
        ::openat(folder.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    check(static_cast<bool>(file));
    contents_.read(version.digest, [&](std::string_view bytes) {
      written.add(bytes);
      check(write_all(file.get(), bytes));
    });
    const auto old = step.from ? open_host_file(name_in_folder(step.path), folder.get()) : Descriptor();
    take_owner(folder.get(), name, old ? old.get() : folder.get());
    if (old) os::copy_attributes(old.get(), file.get());
    // Some file systems have no modes.
    check(::fchmod(file.get(), static_cast<mode_t>(version.permissions)) == 0 || errno == EPERM ||
          errno == EOPNOTSUPP);
    // The flush of its folder empties the disk's cache.
    check(::fsync(file.get()) == 0);
  }
  if (std::move(written).hex() == version.digest) return true;
  throw Error(ErrorCode::storage_error,
              fmt::format("The stored copy of '{}' is damaged. Remove the file contents/{}/{} from the state "
                          "directory, and make that edit in the sandbox again.",
                          step.path, version.digest.substr(0, 2), version.digest.substr(2)),
              {{"path", step.path}});
}

bool HostWriter::take(const NamedStep& step) {
  if (is_folder(step.to)) return make_folder(step.path, step.to->permissions);
  if (is_folder(step.from)) {
    remove(step.path, AT_REMOVEDIR);
    return true;
  }
  return (!step.from || hide_if_unedited(step, step.old, *step.from)) &&
         (!step.to || move(step.fresh, step.path));
}

void HostWriter::take_back(const NamedStep& step) {
  if (is_folder(step.to)) {
    if (project_.look(step.path) && !os::Spellings(project_.root()).differs(step.path))
      remove(step.path, AT_REMOVEDIR);
    return;
  }
  if (is_folder(step.from)) {
    make_folder(step.path, step.from->permissions);
    return;
  }
  const bool is_moved_aside = project_.look(step.old).has_value();
  const bool may_be_placed = step.to && !project_.look(step.fresh) && (is_moved_aside || !step.from);
  if (may_be_placed && !hide_if_unedited(step, step.fresh, *step.to) && !step.from) {
    if (const auto file = project_.look(step.path); file && file->kind == step.to->kind) {
      warnings_.push_back(fmt::format("'{}' was edited meanwhile, so it stays.", step.path));
    }
  }
  if (is_moved_aside && !move(step.old, step.path)) keep_beside(step, step.old);
}

/// False if `from` is missing, or `to` is taken or has no folder.
bool HostWriter::move(const std::string& from, const std::string& to) {
  const auto source = project_.open_folder(parent_of(from));
  const auto target = project_.open_folder(parent_of(to));
  if (!source || !target) return false;
  const auto shared = is_hidden(to) ? os::SharedName::from : os::SharedName::to;
  if (os::rename_unless_taken(source.get(), name_in_folder(from).c_str(), target.get(),
                              name_in_folder(to).c_str(), shared) == 0) {
    return true;
  }
  if (errno == EEXIST || errno == ENOENT) return false;
  throw project_.failure("replace", is_hidden(from) ? to : from);
}

/// A move that was cut short can leave a file under both of its names.
void HostWriter::finish_moves() {
  const auto linked_inode = [this](const std::string& path) {
    struct stat file{};
    ::fstatat(project_.open_folder(parent_of(path)).get(), name_in_folder(path).c_str(), &file,
              AT_SYMLINK_NOFOLLOW);
    return file.st_nlink > 1 ? file.st_ino : 0;
  };
  for (const auto& step : steps_) {
    const auto placed = linked_inode(step.path);
    for (const auto& hidden : {step.fresh, step.old}) {
      if (placed != 0 && placed == linked_inode(hidden)) remove(hidden);
    }
  }
}

bool HostWriter::hide_if_unedited(const NamedStep& step, const std::string& hidden,
                                  const FileVersion& version) {
  const auto before = project_.look(step.path);
  if (!before || !project_.holds(step.path, version) || !move(step.path, hidden)) return false;
  // It may have been saved between the check and the move. Another hash would leave its name empty for long.
  const auto after = project_.look(hidden);
  if (after && after->modified_ns == before->modified_ns && after->size == before->size) return true;
  if (!move(hidden, step.path)) keep_beside(step, hidden);
  return false;
}

void HostWriter::keep_beside(const NamedStep& step, const std::string& hidden) {
  const auto& kept = move(hidden, step.kept) ? step.kept : hidden;
  warnings_.push_back(
      fmt::format("'{}' was edited meanwhile. Its other version is kept as '{}'.", step.path, kept));
}

bool HostWriter::make_folder(const std::string& path, std::uint32_t permissions) {
  const auto parent = project_.open_folder(parent_of(path));
  if (!parent) return false;
  const auto name = name_in_folder(path);
  if (::mkdirat(parent.get(), name.c_str(), static_cast<mode_t>(permissions)) != 0) {
    if (errno != EEXIST) throw project_.failure("create", path);
    return project_.open_folder(path) && !os::Spellings(project_.root()).differs(path);
  }
  take_owner(parent.get(), name, parent.get());
  // Past the umask, and with the bits that it inherited.
  struct stat status{};
  if (const auto folder = project_.open_folder(path); folder && ::fstat(folder.get(), &status) == 0) {
    ::fchmod(folder.get(), static_cast<mode_t>((status.st_mode & 07000U) | permissions));
  }
  return true;
}

/// A folder that is in use, or is not ours to remove, just stays.
void HostWriter::remove(const std::string& path, int flags) {
  const auto folder = project_.open_folder(parent_of(path));
  if (!folder || !project_.look(path)) return;
  if (::unlinkat(folder.get(), name_in_folder(path).c_str(), flags) == 0) return;
  constexpr std::array kStays{ENOTEMPTY, EEXIST, ENOTDIR, ENOENT, EBUSY, EACCES, EPERM};
  if (flags != AT_REMOVEDIR || std::ranges::count(kStays, errno) == 0) throw project_.failure("remove", path);
}

void HostWriter::flush() {
  std::set<std::string_view> paths;
  for (const auto& step : steps_) paths.insert(parent_of(step.path));
  for (const auto path : paths) {
    const auto folder = project_.open_folder(path);
    if (folder && !os::flush(folder.get()) && errno != EINVAL) throw project_.failure("flush", path);
  }
}

}  // namespace sandbox::project

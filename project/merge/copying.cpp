#include "project/merge/copying.hpp"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "core/base/byte_size.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/os/spellings.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/registry_logins.hpp"
#include "project/changes/patch.hpp"
#include "project/files/too_many_files.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

namespace fs = std::filesystem;

using FolderLister = std::function<std::vector<FileInfo>(const std::string& folder)>;

Error not_copied(const std::string& path, const std::string& reason) {
  return {ErrorCode::invalid_argument, fmt::format("'{}' {}.", printable(path), reason), {{"path", path}}};
}

bool stays_behind(const FileInfo& file) {
  return has_secret_name(file.path) || has_reserved_name({file.path}) ||
         (file.kind != FileKind::file && file.kind != FileKind::folder);
}

/// The regular files at `top` or below it.
std::vector<FileInfo> gather(const FileInfo& top, const FolderLister& list, const Settings& settings,
                             Copied& copied) {
  if (stays_behind(top))
    throw not_copied(top.path, "is a secret, a link, a special file or git's own, and none is copied");
  std::vector<FileInfo> files;
  std::vector<std::string> left;
  auto entries_left = settings.max_project_files;
  auto bytes_left = settings.max_project_bytes;
  for (std::vector<FileInfo> due{top}; !due.empty();) {
    auto file = std::move(due.back());
    due.pop_back();
    if (--entries_left < 0) throw too_many_files(settings);
    if (stays_behind(file)) {
      left.push_back(printable(file.path));
    } else if (file.kind == FileKind::folder) {
      std::ranges::move(list(file.path), std::back_inserter(due));
    } else {
      if (file.size > bytes_left)
        throw not_copied(top.path, "is larger than SANDBOX_MCP_MAX_PROJECT_BYTES: copy less, or raise that");
      bytes_left -= file.size;
      files.push_back(std::move(file));
    }
  }
  if (!left.empty())
    copied.warnings.push_back("These are secrets, links or git's own, and were left out: " + some_of(left) +
                              ".");
  copied.files = std::ssize(files);
  return files;
}

/// Where `file` goes if `top` goes to `place`.
std::string moved(const FileInfo& file, const FileInfo& top, const std::string& place) {
  return file.path == top.path
             ? place
             : join_path(place, file.path.substr(top.path.empty() ? 0 : top.path.size() + 1));
}

void check_host_place(const std::string& path, const std::string& top, bool replaces) {
  std::error_code missing;
  for (std::string_view step = parent_of(path); is_within(step, top); step = parent_of(step)) {
    const auto status = fs::symlink_status(step, missing);
    if (fs::exists(status) && !fs::is_directory(status))
      throw not_copied(std::string(step), "is in the way of a folder: move it");
  }
  const auto status = fs::symlink_status(path, missing);
  if (fs::is_directory(status)) throw not_copied(path, "is a folder, and in the way of a file: move it");
  if (fs::exists(status) && !replaces)
    throw not_copied(path, "exists: pass --force to replace it, or name another target");
}

/// A sandbox's copy of such a file lacks them.
bool has_logins(const std::string& host_path) {
  const auto bytes = may_hold_logins(host_path) ? read_host_file(host_path).value_or("") : "";
  return !bytes.empty() && without_logins(host_path, bytes) != bytes;
}

void write_to_host(const FileInfo& file, const std::string& path, FileTree& workspace) {
  std::error_code error;
  fs::create_directories(parent_of(path), error);
  const auto draft = join_path(parent_of(path), new_id(".sandbox-mcp-"));
  const Descriptor output(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 (file.permissions & 0100U) != 0 ? 0777 : 0666));
  const auto remove_draft = [](const std::string* name) { ::unlink(name->c_str()); };
  const std::unique_ptr<const std::string, decltype(remove_draft)> guard(&draft);
  const auto check = [&](bool has_worked) {
    if (!has_worked)
      throw not_copied(path, "could not be written: " + std::generic_category().message(errno));
  };
  check(static_cast<bool>(output));
  // A private file stays private.
  if (const auto old = fs::symlink_status(path, error); fs::is_regular_file(old)) {
    constexpr auto kOthers = fs::perms::group_all | fs::perms::others_all;
    fs::permissions(draft, kOthers & ~old.permissions(), fs::perm_options::remove, error);
    check(!error);
  }
  if (workspace.read(file.path, Links::refuse, file.size,
                     [&](auto bytes) { check(write_all(output.get(), bytes)); }))
    throw not_copied(file.path, "has changed during the copy: try again");
  check(::rename(draft.c_str(), path.c_str()) == 0);
}

}  // namespace

Copied copy_to_sandbox(const std::string& host_path, const std::string& target, FileTree& workspace,
                       const WorkspaceWriter& write, const Settings& settings) {
  std::error_code error;
  const std::string real = fs::canonical(host_path, error);
  if (error) throw not_copied(host_path, "cannot be read: " + error.message());
  check_project_root(real, settings);
  const bool is_folder = fs::is_directory(real, error);
  const auto status = fs::status(real, error);
  const FileInfo top{
      .path = real.substr(1),
      .kind = is_folder                     ? FileKind::folder
              : fs::is_regular_file(status) ? FileKind::file
                                            : FileKind::other,
      .permissions = static_cast<std::uint32_t>(status.permissions()),
      .size = fs::is_regular_file(status) ? static_cast<std::int64_t>(fs::file_size(real, error)) : 0};
  const auto list = [&](const std::string& folder) {
    check_project_root("/" + folder, settings);
    auto entries = list_host_folder("/", folder);
    if (!entries) throw not_copied("/" + folder, "cannot be read");
    return std::move(*entries);
  };
  const auto there = workspace.read(target, Links::follow, 0, [](std::string_view /*nothing*/) {});
  const auto place =
      there && there->reason == Unread::folder ? join_path(there->path, base_name(real)) : target;
  Copied copied;
  for (const auto& file : gather(top, list, settings, copied)) {
    std::string bytes;
    const auto source = open_host_file("/" + file.path);
    if (!source || !read_all(source.get(), [&](std::string_view part) { bytes += part; }))
      throw not_copied("/" + file.path, "cannot be read");
    const auto cleaned = may_hold_logins(file.path) ? without_logins(file.path, bytes) : bytes;
    if (cleaned != bytes)
      copied.warnings.push_back(fmt::format("Credential lines were dropped from /{}.", printable(file.path)));
    write(moved(file, top, place), cleaned, (file.permissions & 0100U) != 0);
  }
  return copied;
}

Copied copy_to_host(const std::string& source, const std::string& host_path, bool replaces,
                    FileTree& workspace, const Settings& settings) {
  const auto list = [&](const std::string& folder) {
    std::vector<FileInfo> entries;
    workspace.list({folder}, [&](FileInfo file) {
      if (std::ssize(entries) >= settings.max_project_files) throw too_many_files(settings);
      entries.push_back(std::move(file));
    });
    return entries;
  };
  const auto beside =
      source.empty() ? std::vector{FileInfo{.kind = FileKind::folder}} : list(std::string(parent_of(source)));
  const auto top = std::ranges::find(beside, source, &FileInfo::path);
  if (top == beside.end()) throw not_copied(source, "is not in the workspace, or is behind a link");
  std::error_code error;
  std::string place = normalise_path(fs::weakly_canonical(fs::absolute(host_path, error), error).string());
  if (fs::is_directory(place, error) && !source.empty()) place = join_path(place, base_name(source));
  Copied copied;
  const auto files = gather(*top, list, settings, copied);
  for (const auto& file : files) {
    const auto path = moved(file, *top, place);
    check_project_root(path, settings);
    if (stays_behind({.path = path.substr(1), .kind = FileKind::file}))
      throw not_copied(path, "is named like a secret, or is git's own: name another target");
    check_host_place(path, place, replaces);
  }
  os::Spellings spellings(place);
  for (const auto& file : files) {
    const auto path = moved(file, *top, place);
    if (path != place && fs::exists(path, error) && spellings.differs(path.substr(place.size() + 1)))
      throw not_copied(
          path, "is to this disk the same name as another, in other letter case: rename one of the two");
    if (has_logins(path)) {
      copied.warnings.push_back(
          fmt::format("{} was not replaced, since it has your logins.", printable(path)));
      --copied.files;
    } else {
      write_to_host(file, path, workspace);
    }
  }
  return copied;
}

}  // namespace sandbox::project

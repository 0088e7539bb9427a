#include "project/host/host_tree.hpp"

#include <algorithm>
#include <climits>
#include <filesystem>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/paths.hpp"
#include "core/os/files.hpp"
#include "core/policy/paths.hpp"
#include "guest/shared/fingerprint.hpp"

namespace sandbox::project {

namespace fs = std::filesystem;

namespace {

/// None for a file that may still be in the making, nor where dates are in whole seconds. Such file systems
/// may also let a program set the time of the last change.
std::int64_t host_stamp(const struct stat& status) {
  constexpr std::time_t kSettledSeconds = 2;
  const auto changed = os::changed_time(status);
  if (changed.tv_nsec == 0 || changed.tv_sec + kSettledSeconds > std::time(nullptr)) return 0;
  const auto modified = os::modified_time(status);
  wire::QuickHash hash;
  hash.add(status.st_dev);
  hash.add(status.st_ino);
  hash.add(status.st_size);
  for (const auto& time : {changed, modified}) {
    hash.add(time.tv_sec);
    hash.add(static_cast<std::uint32_t>(time.tv_nsec));
  }
  return static_cast<std::int64_t>(hash.value() | 1U);
}

}  // namespace

std::string resolve_project(const std::string& path, const Settings& settings) {
  const auto shown = abbreviate(path, 1000);
  const auto invalid = [&](std::string_view problem) {
    return Error(ErrorCode::invalid_project_path,
                 fmt::format("project_path '{}' {}. Give the absolute path of the project's folder, or leave "
                             "it out for an empty workspace.",
                             shown, problem),
                 {{"path", shown}});
  };
  if (trim(path).empty()) throw invalid("is empty");
  std::error_code error;
  const auto absolute = fs::absolute(expand_home(path, settings.home), error);
  const auto resolved = fs::weakly_canonical(absolute, error);
  auto project = normalise_path((error ? absolute : resolved).string());
  // First, so that the answer says nothing of what exists in a protected place.
  check_project_root(project, settings);
  const auto status = fs::status(absolute, error);
  if (status.type() == fs::file_type::not_found) throw invalid("does not exist");
  if (error || resolved.empty()) throw invalid("cannot be opened: " + error.message());
  if (!fs::is_directory(status)) throw invalid("is not a folder");
  if (::access(project.c_str(), R_OK | X_OK) != 0) throw invalid("cannot be read by the server's user");
  return project;
}

std::optional<FileInfo> describe_host_file(int folder, const std::string& path) {
  const char* name = path.c_str() + (path.size() - base_name(path).size());
  struct stat status{};
  if (::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  // Nanoseconds in 64 bits reach to the year 2262.
  const auto seconds = std::clamp<std::int64_t>(os::modified_time(status).tv_sec, 0, 9'000'000'000);
  FileInfo file{.path = path,
                .kind = kind_of_mode(status.st_mode),
                .permissions = status.st_mode & 0777U,
                .size = status.st_size,
                .modified_ns = seconds * 1'000'000'000 + os::modified_time(status).tv_nsec,
                .stamp = host_stamp(status)};
  if (file.kind != FileKind::link) return file;
  std::array<char, PATH_MAX> target{};
  const auto size = ::readlinkat(folder, name, target.data(), target.size());
  if (size < 0) {
    errno = ENOENT;
    return std::nullopt;
  }
  file.link_target.assign(target.data(), static_cast<std::size_t>(size));
  return file;
}

std::optional<std::string> read_if_unchanged(const Descriptor& file, const FileInfo& listed) {
  if (listed.size > kMiB) return std::nullopt;
  std::string bytes(static_cast<std::size_t>(listed.size), 0);
  struct stat status{};
  const bool is_unchanged = ::pread(file.get(), bytes.data(), bytes.size(), 0) == listed.size &&
                            ::fstat(file.get(), &status) == 0 && host_stamp(status) == listed.stamp;
  return is_unchanged ? std::optional(std::move(bytes)) : std::nullopt;
}

std::int64_t stamp_of_host_file(const Descriptor& file) {
  struct stat status{};
  const auto stamp = ::fstat(file.get(), &status) == 0 ? host_stamp(status) : 0;
  // Only the first write to a mapped page renews a file's times.
  return stamp == 0 || os::has_writer(file.get()) || !os::dates_mapped_writes(file.get()) ? 0 : stamp;
}

std::optional<std::vector<FileInfo>> list_host_folder(const std::string& root, const std::string& folder) {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(join_path(root, folder).c_str()), ::closedir);
  if (!listing) return std::nullopt;
  std::vector<FileInfo> files;
  while (const auto* entry = ::readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    if (auto file = describe_host_file(::dirfd(listing.get()), join_path(folder, name))) {
      files.push_back(std::move(*file));
    } else if (errno != ENOENT) {
      return std::nullopt;
    }
  }
  std::ranges::sort(files, {}, &FileInfo::path);
  return files;
}

Descriptor open_host_file(const std::string& path, int folder) {
  // Non-blocking, in case it is a pipe.
  Descriptor file(::openat(folder, path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  return file && ::fstat(file.get(), &status) == 0 && S_ISREG(status.st_mode) ? std::move(file)
                                                                              : Descriptor();
}

std::optional<std::string> read_host_file(const std::string& path) {
  constexpr std::size_t kMaxBytes = 16 * kMiB;
  const auto file = open_host_file(path);
  std::string text;
  const auto take = [&](std::string_view bytes) {
    if (text.size() <= kMaxBytes) text += bytes;
  };
  return file && read_all(file.get(), take) && text.size() <= kMaxBytes ? std::optional(std::move(text))
                                                                        : std::nullopt;
}

}  // namespace sandbox::project

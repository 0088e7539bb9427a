#include "guest/true_times.hpp"

#include <unistd.h>

#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr const char* kTimesPath = "/.sandbox-mcp/times";
constexpr std::int64_t kNanosecondsInSecond = 1'000'000'000;

}  // namespace

TrueTimes::TrueTimes(const Workspace& workspace) : workspace_(workspace) {
  const auto saved = read_small_file(kTimesPath);
  try {
    for (wire::Reader reader(saved); !reader.done();) {
      const auto times = reader.read<Times>();
      files_.emplace(times.path, times);
    }
  } catch (const wire::Malformed&) {
    files_.clear();
  }
  // A restart keeps the private folder, and a copy does not.
  const auto mark = std::string(wire::kPrivateFolder) + "/started";
  if (::access(mark.c_str(), F_OK) == 0) return;
  if (!files_.empty()) match_with_copies();
  publish_file(mark, "");
}

void TrueTimes::match_with_copies() {
  for (auto& [path, times] : files_) {
    struct stat file{};
    const bool is_copy = ::lstat(workspace_.absolute(path).c_str(), &file) == 0 &&
                         file.st_size == times.size &&
                         file.st_mtime == times.modified_ns / kNanosecondsInSecond;
    times.seen_ns = is_copy ? nanoseconds(file.st_ctim) : 0;
  }
  write();
}

void TrueTimes::save() {
  std::map<std::string, Times> found;
  for (std::vector<std::string> folders{""}; !folders.empty();) {
    const auto folder = std::move(folders.back());
    folders.pop_back();
    for (const auto& name : names_in(workspace_.absolute(folder))) {
      if (name == "." || name == ".." || name == ".git" || name == "node_modules" || name == "site-packages")
        continue;
      const auto path = folder + name;
      struct stat file{};
      if (::lstat(workspace_.absolute(path).c_str(), &file) != 0) continue;
      if (S_ISDIR(file.st_mode)) folders.push_back(path + "/");
      if (!S_ISREG(file.st_mode)) continue;
      const auto seen_ns = nanoseconds(file.st_ctim);
      restore(path, file);
      found[path] = {path, file.st_size, nanoseconds(file.st_mtim), nanoseconds(file.st_ctim), seen_ns};
    }
  }
  files_ = std::move(found);
  write();
}

void TrueTimes::restore(const std::string& path, struct stat& file) const {
  const auto found = files_.find(path);
  if (found == files_.end() || found->second.seen_ns != nanoseconds(file.st_ctim)) return;
  file.st_mtim = as_timespec(found->second.modified_ns);
  file.st_ctim = as_timespec(found->second.changed_ns);
}

void TrueTimes::write() const {
  std::string bytes;
  for (const auto& [path, times] : files_) wire::append(bytes, times);
  publish_file(kTimesPath, bytes);
}

}  // namespace sandbox::guest

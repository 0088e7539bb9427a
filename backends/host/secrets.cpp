#include "backends/host/secrets.hpp"

#include <algorithm>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/byte_size.hpp"
#include "core/base/globs.hpp"
#include "core/base/paths.hpp"
#include "core/os/change_stamp.hpp"
#include "core/policy/fixtures.hpp"
#include "core/policy/paths.hpp"
#include "core/policy/registry_logins.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::host {
namespace {

class SecretWalk {
 public:
  SecretWalk(const SecretFinder::Search& search, int top) : search_(search), top_(top) {}

  SecretFinder::Found run() && {
    while (!due_.empty()) {
      const auto folder = std::move(due_.back());
      due_.pop_back();
      note(folder);
      const std::unique_ptr<DIR, int (*)(DIR*)> listing(
          ::fdopendir(::openat(top_, folder.empty() ? "." : folder.c_str(),
                               O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)),
          ::closedir);
      // Its files could still be opened by name.
      if (!folder.empty() && (!listing || is_another_projects(folder))) {
        found_.hidden.insert(folder);
        continue;
      }
      while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) judge(folder, *entry);
    }
    return std::move(found_);
  }

 private:
  void note(const std::string& path) { found_.stamps.emplace_back(path, os::change_stamp(top_, path)); }

  /// `mvn install` has put it there. A group of plugins has such a file too, with no versions.
  bool is_another_projects(const std::string& folder) {
    const auto mark = folder + "/maven-metadata-local.xml";
    return search_.top.ends_with("/repository") && ::faccessat(top_, mark.c_str(), F_OK, 0) == 0 &&
           read(mark).value_or("").find("<plugins>") == std::string::npos;
  }

  bool is_searched(const std::string& folder) const {
    const auto name = base_name(folder);
    const bool is_package = name.ends_with(".dist-info") || base_name(parent_of(folder)).starts_with('@');
    return !search_.is_shallow || is_package || (std::ranges::count(folder, '/') < 2 && name != "test");
  }

  void judge(const std::string& folder, const dirent& entry) {
    const std::string_view name = entry.d_name;
    if (name == "." || name == "..") return;
    auto path = join_path(folder, name);
    auto type = entry.d_type;
    if (struct stat status{};
        type == DT_UNKNOWN && ::fstatat(top_, path.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0)
      type = IFTODT(status.st_mode);
    if (must_hide(path, type)) {
      found_.hidden.insert(std::move(path));
    } else if (type == DT_DIR && is_searched(path)) {
      due_.push_back(std::move(path));
    }
  }

  bool must_hide(const std::string& path, unsigned char type) {
    const auto name = base_name(path);
    const auto is_named = [&](const std::string& glob) {
      return glob_names(glob, join_path(search_.place, path));
    };
    if ((type != DT_DIR && type != DT_REG && type != DT_LNK) || name == ".git" ||
        std::ranges::any_of(search_.excluded, is_named))
      return true;
    if (type != DT_REG) return is_secret_name(name);
    if (is_secret_name(name)) return !is_pem_name(path) || !holds_only_certificates(read(path).value_or(""));
    // Its log of a test run has all of the user's variables.
    if (base_name(parent_of(path)) == "meson-logs") return true;
    if (name == "pip.conf" || name == "direct_url.json" || name == "FETCH_HEAD")
      return has_login_in_address(read(path).value_or(""));
    if ((name == "state" || name == "history") &&
        base_name(parent_of(join_path(search_.top, path))) == "conda-meta") {
      // The first has an environment's variables. Conda knows an environment by the second, which names
      // channels.
      const auto text = read(path).value_or("");
      return name == "state" || has_login_in_address(text) || text.find("/t/") != std::string::npos;
    }
    const auto format = name == "npmrc" ? ".npmrc" : path;
    if (!may_hold_logins(format)) return false;
    const auto text = read(path);
    return !text || without_logins(format, *text) != *text;
  }

  std::optional<std::string> read(const std::string& path) {
    note(path);
    const Descriptor file(::openat(top_, path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    std::string text;
    const bool is_read = file && ::lseek(file.get(), 0, SEEK_END) < 4 * kMiB &&
                         ::lseek(file.get(), 0, SEEK_SET) == 0 &&
                         read_all(file.get(), [&](std::string_view bytes) { text += bytes; });
    return is_read ? std::optional(text) : std::nullopt;
  }

  const SecretFinder::Search& search_;
  int top_;
  Strings due_{""};
  SecretFinder::Found found_;
};

}  // namespace

std::shared_ptr<const SecretFinder::Found> SecretFinder::find(const Search& search) {
  constexpr std::size_t kMostKept = 512;
  const Descriptor top(::open(search.top.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  std::unique_lock lock(mutex_);
  auto found = earlier_[search];
  lock.unlock();
  const auto holds = [&](const auto& stamp) {
    return stamp.second != 0 && stamp.second == os::change_stamp(top.get(), stamp.first);
  };
  if (found && std::ranges::all_of(found->stamps, holds)) return found;
  found = std::make_shared<const Found>(SecretWalk(search, top.get()).run());
  lock.lock();
  if (earlier_.size() > kMostKept) earlier_.clear();
  return earlier_[search] = found;
}

}  // namespace sandbox::host

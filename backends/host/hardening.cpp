#include "backends/host/hardening.hpp"

#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>

#include "backends/host/trees.hpp"
#include "backends/host/view.hpp"
#include "core/backend/confinement.hpp"
#include "core/base/paths.hpp"
#include "guest/shared/keeper.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::host {
namespace {

bool is_folder(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::is_directory(std::filesystem::symlink_status(path, unknown));
}

/// The parts of the root whose mounts must lie on top of one of the sandbox's own.
enum class Region { plain, sys, dev_or_proc };

Region region_of(const std::string& path) {
  if (is_within(path, "/sys")) return Region::sys;
  return is_within(path, "/dev") || is_within(path, "/proc") ? Region::dev_or_proc : Region::plain;
}

std::string own_user_name() {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> room{};
  ::getpwuid_r(::geteuid(), &entry, room.data(), room.size(), &found);
  return found != nullptr ? found->pw_name : "sandbox";
}

/// It is copied while the sandbox starts, which a mount's place cannot wait for.
bool is_small_setting(const std::string& path) {
  std::error_code is_no_file;
  return path.starts_with("/etc/") && std::filesystem::file_size(path, is_no_file) <= 256 * kKiB;
}

void furnish_root(const Start& start, const Strings& copied) {
  static const auto name = own_user_name();
  const TreeMaker root(start.folder / "root");
  const auto& home = start.layout.variables.at("HOME");
  for (const std::string path : {"/var/tmp", kEnvironmentFolder}) ::fchmod(root.folder(path).get(), 01777);
  for (const auto& path : {home, std::string(wire::kPrivateFolder)}) root.folder(path);
  root.file("/etc/passwd", fmt::format("{}:x:{}:{}::{}:/bin/sh\n", name, ::geteuid(), ::getegid(), home));
  root.file("/etc/group", fmt::format("{}:x:{}:\n", name, ::getegid()));
  root.file("/etc/nsswitch.conf", "hosts: files dns\n");
  root.file("/etc/gitconfig", "[user]\n\tname = Sandbox\n\temail = sandbox@localhost\n");
  for (const auto& path : copied) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string content;
    if (file && read_all(file.get(), [&](std::string_view bytes) { content += bytes; }))
      root.replace_file(path, content);
  }
}

/// Bubblewrap follows links on its way to a mount's place, and may then be outside. So each place is made
/// here first, of real folders, whatever the sandbox has left there.
class StartPlanner {
 public:
  explicit StartPlanner(const Start& start)
      : start_(start), layout_(start.layout), folder_(start.folder), root_(folder_ / "root") {}

  PreparedStart plan() && {
    auto program = plan_program();
    return {std::move(program),
            [&start = start_, copied = std::move(copied_)] { furnish_root(start, copied); }};
  }

 private:
  Strings plan_program() {
    add({"--unshare-all",
         "--unshare-user",
         "--uid",
         std::to_string(::geteuid()),
         "--gid",
         std::to_string(::getegid()),
         "--cap-drop",
         "ALL",
         "--hostname",
         "sandbox",
         "--new-session",
         "--die-with-parent",
         "--as-pid-1",
         "--info-fd",
         std::to_string(keeper::kInfoDescriptor),
         "--block-fd",
         std::to_string(keeper::kBlockDescriptor),
         "--bind",
         folder_ / "root",
         "/"});
    lay_out_root();
    // The keeper mounts the first four ahead.
    mount_guest();
    mount_shown(Region::plain);
    mount_sys();
    mount_dev();
    mount_proc();
    const auto& workspace = start_.ref.workspace_path;
    if (layout_.is_read_only) bind("--ro-bind", folder_ / ("root" + workspace), workspace);
    mount_shown(Region::dev_or_proc);
    hide_in_shown();
    for (std::size_t index = 0; index < layout_.lent.size(); ++index) mount_lent(index);
    add({"--chdir", "/", kGuestPath, "host", std::to_string(start_.ref.limits.pids)});
    if (overlays_.empty()) return std::move(words_);
    Strings outer{start_.bubblewrap.path,
                  "--unshare-user",
                  "--uid",
                  "0",
                  "--gid",
                  "0",
                  "--cap-add",
                  "ALL",
                  "--dev-bind",
                  "/",
                  "/",
                  "--die-with-parent",
                  start_.guest,
                  "overlay"};
    append(outer, overlays_);
    outer.emplace_back("--");
    append(outer, words_);
    return outer;
  }

  void add(const Strings& words) { append(words_, words); }

  void lay_out_root() {
    for (const auto& [path, target] : layout_.links) root_.link(path, target);
    ::fchmod(root_.folder("/tmp").get(), 01777);
    for (const auto& path : {start_.ref.workspace_path, std::string("/etc")}) root_.folder(path);
  }

  void bind(const char* option, const std::string& source, const std::string& place) {
    is_folder(source) ? void(root_.folder(place)) : root_.file(place);
    add({option, source, place});
  }

  void mount_guest() {
    bind("--ro-bind", start_.guest, kGuestPath);
    if (!start_.cgroup.path.empty()) return;
    ::unlink((folder_ / keeper::kKillsFile).c_str());
    TreeMaker(folder_.path()).file(keeper::kKillsFile);
    bind("--ro-bind", folder_ / keeper::kKillsFile, keeper::kKillsPath);
  }

  /// Some programs rely on its being a file system of its own.
  void mount_sys() {
    root_.folder("/sys");
    add({"--tmpfs", "/sys"});
    if (!start_.cgroup.path.empty()) bind("--ro-bind", start_.cgroup.path, "/sys/fs/cgroup");
    mount_shown(Region::sys);
    add({"--remount-ro", "/sys"});
  }

  void mount_dev() {
    root_.folder("/dev");
    add({"--dev", "/dev"});
    if (start_.bubblewrap.sizes_folders) {
      add({"--size", std::to_string(shm_bytes(start_.ref.limits)), "--tmpfs", "/dev/shm"});
    } else {
      remove_tree(folder_ / "shm");
      TreeMaker(folder_.path()).folder("shm");
      add({"--bind", folder_ / "shm", "/dev/shm"});
    }
    // It is in memory, with no bound.
    add({"--remount-ro", "/dev"});
  }

  void mount_proc() {
    root_.folder("/proc");
    add({"--proc", "/proc"});
    // It names the keys of the user's keyrings.
    if (::access("/proc/keys", F_OK) == 0) add({"--ro-bind", "/dev/null", "/proc/keys"});
  }

  void mount_shown(Region region) {
    for (const auto& path : layout_.shown) {
      if (region_of(path) != region) continue;
      std::error_code gone;
      // A link in its place could lead anywhere.
      if (std::filesystem::canonical(path, gone) != path) continue;
      is_small_setting(path) ? copied_.push_back(path) : bind("--ro-bind", path, path);
    }
  }

  void hide_in_shown() {
    for (const auto& path : start_.secrets.get().in_shown) {
      if (is_folder(path)) {
        add({"--tmpfs", path, "--remount-ro", path});
      } else if (std::error_code unknown; !std::filesystem::is_symlink(path, unknown)) {
        add({"--ro-bind", "/dev/null", path});
      }
    }
  }

  /// On the first start alone, so nothing of a sandbox's is on the way to its place.
  void copy_build(std::size_t index) {
    const auto& [source, target, kind, only] = layout_.lent[index];
    if (is_folder(folder_.lent(index, ""))) return;
    root_.folder(target);
    remove_tree(folder_ / ("root" + target));
    const auto& secrets = start_.secrets.get().in_lent.at(index);
    if (only.empty()) copy_tree(source, folder_ / ("root" + target), Owner::user, secrets->hidden, INT64_MAX);
    for (const auto& path : only) {
      const auto place = join_path(target, path);
      root_.folder(parent_of(place));
      copy_tree(join_path(source, path), folder_ / ("root" + place), Owner::user, {}, INT64_MAX);
    }
    TreeMaker(folder_.path()).folder(fmt::format("lent/{}", index));
  }

  void mount_lent(std::size_t index) {
    const auto& [source, target, kind, only] = layout_.lent[index];
    if (kind == LentFolder::Kind::build) return copy_build(index);
    const auto part = [&](const char* name) { return folder_.lent(index, name); };
    const bool is_new = !is_folder(part("upper")) && !is_folder(part("copy"));
    // A command has moved the folder above it.
    if (!is_new && is_within(target, start_.ref.workspace_path) && !root_.has_folder(target)) return;
    root_.folder(target);
    TreeMaker(folder_.path()).folder(fmt::format("lent/{}", index));
    const auto& secrets = start_.secrets.get().in_lent.at(index);
    const auto hidden = secrets ? secrets->hidden : std::set<std::string>();
    std::error_code gone;
    const bool has_source = std::filesystem::canonical(source, gone) == source;
    if (is_new && !start_.uses_overlays) {
      // A whole cache would take too long, and a package manager or a build can fill it again.
      if (!has_source || kind == LentFolder::Kind::compiled || !is_within(target, start_.ref.workspace_path))
        return;
      copy_tree(source, part("copy"), Owner::user, hidden, INT64_MAX);
    }
    if (is_folder(part("copy"))) return add({"--bind", part("copy"), target});

    remove_tree(part("hidden"));
    const TreeMaker whiteouts(part("hidden"));
    for (const auto& path : hidden) whiteouts.whiteout(path);
    const auto lower = is_folder(part("frozen")) ? part("frozen") : has_source ? source : part("empty");
    for (const auto& path : {part("upper"), part("work"), lower}) {
      if (path != source) ::mkdir(path.c_str(), 0755);
    }
    if (start_.bubblewrap.mounts_overlays)
      return add({"--overlay-src", lower, "--overlay-src", part("hidden"), "--overlay", part("upper"),
                  part("work"), target});
    ::mkdir(part("merged").c_str(), 0755);
    append(overlays_, {part("hidden"), lower, part("upper"), part("work"), part("merged")});
    add({"--bind", part("merged"), target});
  }

  const Start& start_;
  const Layout& layout_;
  const SandboxFolder& folder_;
  TreeMaker root_;
  Strings words_{start_.bubblewrap.path};
  /// For the guest's program, which mounts them under a first bubblewrap if that cannot.
  Strings overlays_;
  Strings copied_;
};

}  // namespace

Secrets find_secrets(const Layout& layout, const SandboxRef& ref, SecretFinder& finder) {
  Secrets secrets;
  for (const auto& [source, target, kind, only] : layout.lent) {
    const bool is_projects = is_within(target, ref.workspace_path);
    const SecretFinder::Search search{source, is_projects ? target.substr(ref.workspace_path.size() + 1) : "",
                                      is_projects ? layout.excluded : Strings()};
    secrets.in_lent.push_back(kind == LentFolder::Kind::content_store || !only.empty() ? nullptr
                                                                                       : finder.find(search));
  }
  for (const auto& folder : layout.program_folders) {
    for (auto& path : find_non_programs(folder, layout.variables.at("HOME")))
      secrets.in_shown.insert(std::move(path));
  }
  const auto hide_in = [&](const SecretFinder::Search& search) {
    const auto found = finder.find(search);
    for (const auto& path : found->hidden) secrets.in_shown.insert(join_path(search.top, path));
  };
  for (const auto& folder : layout.searched) hide_in({folder});
  for (const auto& folder : layout.libraries) hide_in({.top = folder, .is_shallow = true});
  return secrets;
}

PreparedStart prepare_start(const Start& start) { return StartPlanner(start).plan(); }

}  // namespace sandbox::host

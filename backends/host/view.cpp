#include "backends/host/view.hpp"

#include <algorithm>
#include <filesystem>

#include <re2/re2.h>
#include <unistd.h>

#include "core/base/paths.hpp"
#include "core/policy/paths.hpp"

// NOLINTBEGIN(misc-no-recursion): each folder is visited once.
namespace sandbox::host {
namespace {

namespace fs = std::filesystem;

/// In `/`, `/usr` and a toolchain's own folder.
constexpr const char* kToolchainParts =
    R"(s?bin|lib(?:32|64|x32|exec)?|include|share|\w+-(?:\w+-)?linux-(?:gnu|musl)\w*|boot|conda-meta|pyvenv\.cfg|)"
    R"(jmods|release|gems|specifications|extensions|Cellar|opt)";
/// In the folder above a version manager's `shims`. Each of its versions is a toolchain.
constexpr const char* kManagerParts = R"(bin|lib|libexec|plugins|\w+env\.d|version)";
constexpr const char* kSystemSettings =
    R"(alternatives|ld\.so\.(?:cache|conf|conf\.d)|localtime|timezone|os-release|debian_version|protocols|services|)"
    R"(mime\.types|fonts|crypto-policies|java|java-\d+-\w+|python3(?:\.\d+)?|perl)";
constexpr std::array kDeeperSystemFiles{"/etc/ssl/certs",
                                        "/etc/ssl/cert.pem",
                                        "/etc/ssl/openssl.cnf",
                                        "/etc/ssl/ca-bundle.pem",
                                        "/etc/pki/tls/certs",
                                        "/etc/pki/tls/cert.pem",
                                        "/etc/pki/tls/openssl.cnf",
                                        "/etc/pki/ca-trust/extracted",
                                        "/etc/maven/m2.conf",
                                        "/etc/maven/logging",
                                        "/etc/ca-certificates/extracted",
                                        "/sys/devices/system/cpu",
                                        "/nix/store",
                                        "/gnu/store"};

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

std::vector<fs::directory_entry> entries_of(const std::string& folder) {
  std::vector<fs::directory_entry> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(*entry);
  return entries;
}

std::string target_of(const std::string& path) {
  std::error_code no_link;
  return fs::read_symlink(path, no_link);
}

bool is_program(const fs::directory_entry& entry) {
  std::error_code unknown;
  return entry.is_regular_file(unknown) && ::access(entry.path().c_str(), X_OK) == 0 &&
         !is_secret_name(entry.path().filename().native());
}

bool is_system_folder(const std::string& folder) {
  return folder == "/usr/bin" || folder == "/usr/sbin" || folder == "/bin" || folder == "/sbin";
}

class ViewChooser {
 public:
  ViewChooser(const SandboxRef& ref, const Settings& settings)
      : ref_(ref), settings_(settings), shut_(protected_folders(settings)) {
    if (ref.project_path) shut_.push_back(*ref.project_path);
    shut_.push_back(ref.workspace_path);
  }

  Layout choose(const std::vector<LentFolder>& lent) && {
    show_system();
    show_path();
    for (const auto& folder : lent) show_interpreter(folder.source);
    const auto chosen = layout_.shown;
    for (const auto& path : settings_.host.read_paths) show(path);
    std::ranges::set_difference(layout_.shown, chosen,
                                std::inserter(layout_.searched, layout_.searched.end()));
    follow(variable("HOME"));
    layout_.variables["HOME"] = settings_.home;
    if (ref_.project_path && *ref_.project_path != ref_.workspace_path)
      layout_.links[*ref_.project_path] = ref_.workspace_path;
    layout_.lent = lent;
    layout_.excluded = ref_.excluded;
    append(layout_.excluded, settings_.snapshot_excludes.value_or(Strings()));
    drop_what_shows_anyway();
    return std::move(layout_);
  }

 private:
  std::string variable(const std::string& name) const {
    return settings_.environment.contains(name) ? settings_.environment.at(name) : "";
  }

  bool is_shut(const std::string& path) const {
    return std::ranges::any_of(shut_, [&](const std::string& folder) { return is_within(path, folder); });
  }

  /// Most paths start alike.
  const std::string& known_target_of(const std::string& path) {
    const auto [known, is_new] = targets_.try_emplace(path);
    if (is_new) known->second = target_of(path);
    return known->second;
  }

  /// The path without links, or nothing. The sandbox gets the links on the way, unless they lead into a
  /// folder that is shut.
  std::string follow(const std::string& path) {
    if (layout_.shown.contains(path)) return path;
    if (!path.starts_with('/') || !exists(path)) return "";
    std::string real;
    auto rest = pieces_of(path, '/');
    std::ranges::reverse(rest);
    for (int links_left = 40; !rest.empty() && links_left > 0;) {
      const auto next = normalise_path(real + "/" + rest.back());
      rest.pop_back();
      const auto& target = known_target_of(next);
      if (target.empty()) {
        real = next;
        continue;
      }
      --links_left;
      if (next.starts_with("/etc/") || !is_shut(next)) layout_.links[next] = target;
      if (target.starts_with('/')) real.clear();
      std::ranges::reverse_copy(pieces_of(target, '/'), std::back_inserter(rest));
    }
    return rest.empty() ? real : "";
  }

  /// A folder that holds one that is shut shows only by its other parts.
  void show(const std::string& path) {
    const auto real = follow(path);
    if (real.empty() || layout_.shown.contains(real) || is_shut(real)) return;
    if (std::ranges::none_of(shut_, [&](const std::string& folder) { return is_within(folder, real); })) {
      std::error_code unknown;
      if (fs::is_directory(real, unknown) || fs::is_regular_file(real, unknown)) layout_.shown.insert(real);
      return;
    }
    for (const auto& entry : entries_of(real)) {
      if (!entry.is_symlink() && !is_secret_name(entry.path().filename().native())) show(entry.path());
    }
  }

  void show_parts(const std::string& folder, const RE2& parts) {
    for (const auto& entry : entries_of(folder)) {
      if (!RE2::FullMatch(entry.path().filename().native(), parts)) continue;
      if (const auto real = follow(entry.path()); !is_too_wide(real)) show(real);
    }
  }

  bool is_too_wide(const std::string& folder) const {
    static const RE2 shared("|/|/(?:tmp|var/tmp|run|home|mnt|opt|srv|var)|/mnt/[a-z](?:/.*)?", RE2::Latin1);
    return is_within(settings_.home, folder) || RE2::FullMatch(folder, shared);
  }

  void show_system() {
    static const RE2 libraries("s?bin|lib(?:32|64|x32)?");
    static const RE2 settings(kSystemSettings);
    show_parts("/", libraries);
    show_toolchain("/usr");
    show_toolchain("/usr/local");
    // These lie in protected folders.
    Strings files(kDeeperSystemFiles.begin(), kDeeperSystemFiles.end());
    for (const auto& entry : entries_of("/etc")) {
      if (RE2::FullMatch(entry.path().filename().native(), settings)) files.push_back(entry.path());
    }
    for (const auto& file : files) {
      if (const auto real = follow(file); !real.empty()) layout_.shown.insert(real);
    }
    for (const auto* name : {"java", "node", "python3", "go", "cc", "cmake"})
      show_program(std::string("/usr/bin/") + name);
  }

  void show_path() {
    Strings kept;
    for (const auto& entry : pieces_of(variable("PATH"), ':')) {
      const auto folder = follow(entry);
      const bool is_projects = ref_.project_path && is_within(folder, *ref_.project_path);
      // A link on the way may lie where the sandbox has none, as fnm's does under /run.
      if (is_projects || show_programs_in(folder)) kept.push_back(is_system_folder(folder) ? entry : folder);
    }
    for (const auto* usual : {"/usr/local/bin", "/usr/bin", "/bin"}) {
      if (std::ranges::count(kept, usual) == 0) kept.emplace_back(usual);
    }
    layout_.variables["PATH"] = join(kept, ":");
    if (const auto java = follow(variable("JAVA_HOME"));
        exists(java + "/bin/java") && show_programs_in(java + "/bin"))
      layout_.variables["JAVA_HOME"] = java;
  }

  /// With the toolchain that they belong to. Gives false if the folder is no place for programs.
  bool show_programs_in(const std::string& folder) {
    constexpr int kMostMounts = 100;
    static const RE2 usual_name("s?bin|shims|condabin", RE2::Latin1);
    static const RE2 of_pnpm(R"(\.tools|global|nodejs)");
    if (is_system_folder(folder) || visited_.contains(folder)) return true;
    if (is_too_wide(folder) || is_shut(folder) || exists(folder + "/.git")) return false;
    visited_.insert(folder);
    // Any other may be a place for all sorts of things, so its programs show one by one.
    const auto entries = entries_of(folder);
    const bool is_for_programs = RE2::FullMatch(std::string(base_name(folder)), usual_name) ||
                                 std::ranges::count_if(entries, is_program) > kMostMounts;
    if (is_for_programs) {
      show(folder);
      layout_.program_folders.insert(folder);
    } else {
      for (const auto& entry : entries) {
        if (is_program(entry)) show(entry.path());
      }
      if (exists(folder + "/pnpm")) show_parts(folder, of_pnpm);
    }
    const std::string above(parent_of(folder));
    if (base_name(folder) == "bin" || base_name(folder) == "condabin") show_toolchain(above);
    if (base_name(folder) == "shims" && !is_too_wide(above)) show_manager(above);
    if (exists(folder + "/rustup")) show_rustup();
    if (exists(folder + "/volta")) show(above + "/tools");
    for (const auto& entry : entries) {
      if (entry.is_symlink() && target_of(entry.path()).find('/') != std::string::npos)
        show_program(entry.path());
    }
    return true;
  }

  void show_program(const std::string& link) {
    std::error_code unknown;
    const auto real = fs::canonical(link, unknown).native();
    if (unknown || !fs::is_regular_file(real, unknown) || ::access(real.c_str(), X_OK) != 0 || is_shut(real))
      return;
    follow(link);
    if (shows_within_another(real)) return;
    const std::string folder(parent_of(real));
    if (base_name(folder) != "bin" || !show_programs_in(folder)) show(real);
  }

  /// Homebrew and the version managers are repositories too.
  bool is_in_another_project(const std::string& top) const {
    for (auto folder = top; !is_too_wide(folder); folder = parent_of(folder)) {
      if (!exists(folder + "/.git")) continue;
      const bool is_manager = exists(folder + "/shims") || exists(folder + "/nvm.sh");
      return !exists(folder + "/Cellar") && (folder == top || !is_manager);
    }
    return false;
  }

  /// As `~/work` does, which may have a `bin` too.
  static bool holds_projects(const std::string& top) {
    const auto is_project = [](const fs::directory_entry& entry) { return exists(entry.path() / ".git"); };
    const bool is_marked =
        exists(top + "/Cellar") || exists(top + "/pyvenv.cfg") || exists(top + "/conda-meta");
    return !is_within(top, "/usr") && !is_marked && std::ranges::any_of(entries_of(top), is_project);
  }

  void show_toolchain(const std::string& top) {
    static const RE2 parts(kToolchainParts, RE2::Latin1);
    static const RE2 of_go(R"(api|pkg|src|go\.env|VERSION)");
    static const RE2 packages(R"(python[\d.]*|node_modules|ruby|perl5|lib.*\.so[.\d]*)");
    // Other programs keep their data and logins there.
    if (top == join_path(settings_.home, ".local")) {
      show_parts(top + "/lib", packages);
      for (const auto& entry : entries_of(top + "/lib")) layout_.libraries.insert(follow(entry.path()));
      return;
    }
    if (is_too_wide(top) || is_in_another_project(top) || holds_projects(top)) return;
    show_parts(top, parts);
    for (const auto* name : {"/lib", "/share", "/conda-meta"}) {
      if (top != "/usr" && !top.starts_with("/usr/")) layout_.libraries.insert(follow(top + name));
    }
    if (exists(top + "/pkg/tool")) show_parts(top, of_go);
    // A JDK's. Maven keeps logins there.
    show(top + (exists(top + "/release") ? "/conf" : "/conf/logging"));
    for (const auto* name : {"/ssl/cacert.pem", "/ssl/cert.pem", "/ssl/openssl.cnf"}) show(top + name);
  }

  void show_manager(const std::string& top) {
    static const RE2 parts(kManagerParts, RE2::Latin1);
    show_parts(top, parts);
    auto versions = entries_of(top + "/versions");
    for (const auto& tool : entries_of(top + "/installs"))
      std::ranges::copy(entries_of(tool.path()), std::back_inserter(versions));
    for (const auto& version : versions) show_programs_in(follow(version.path() / "bin"));
    if (exists(top + "/installs")) show(join_path(settings_.home, ".tool-versions"));
    for (const auto* name : {"PYENV_ROOT", "RBENV_ROOT", "ASDF_DATA_DIR", "MISE_DATA_DIR"}) {
      if (follow(variable(name)) == top) layout_.variables[name] = top;
    }
  }

  void show_rustup() {
    const auto moved = variable("RUSTUP_HOME");
    const auto top = moved.empty() ? join_path(settings_.home, ".rustup") : moved;
    for (const auto* name : {"/toolchains", "/settings.toml"}) show(top + name);
    if (!moved.empty()) layout_.variables["RUSTUP_HOME"] = moved;
  }

  /// The project chooses where the link leads, so it counts only if a whole Python is there.
  void show_interpreter(const std::string& environment) {
    static const RE2 python(R"((.*)/bin/(?:python|pypy)[\d.]*t?)", RE2::Latin1);
    const auto link = environment + "/bin/python";
    std::error_code unknown;
    std::string top;
    if (!RE2::FullMatch(fs::canonical(link, unknown).native(), python, &top)) return;
    const auto has_library = [](const fs::directory_entry& it) { return exists(it.path() / "os.py"); };
    if (std::ranges::any_of(entries_of(top + "/lib"), has_library)) show_program(link);
  }

  bool shows_within_another(std::string_view path) const {
    while (!(path = parent_of(path)).empty() && path != "/") {
      if (layout_.shown.contains(std::string(path))) return true;
    }
    return false;
  }

  void drop_what_shows_anyway() {
    std::erase_if(layout_.links, [this](const auto& link) { return shows_within_another(link.first); });
    std::erase_if(layout_.shown, [this](const std::string& path) { return shows_within_another(path); });
    for (auto* paths : {&layout_.program_folders, &layout_.searched, &layout_.libraries})
      std::erase_if(*paths, [this](const std::string& path) { return !layout_.shown.contains(path); });
  }

  const SandboxRef& ref_;
  const Settings& settings_;
  /// Nothing in these shows.
  Strings shut_;
  std::set<std::string> visited_;
  std::map<std::string, std::string> targets_;
  Layout layout_;
};

}  // namespace

Layout choose_layout(const SandboxRef& ref, const std::vector<LentFolder>& lent, const Settings& settings) {
  return ViewChooser(ref, settings).choose(lent);
}

Strings find_non_programs(const std::string& folder, const std::string& home) {
  static const RE2 part(R"(.*\.(?:so[.\d]*|jar|[cm]?js|py|pl|rb|cmd|bat|ps1)|m2\.conf|__pycache__)",
                        RE2::Latin1);
  // What lies beside the programs there is no part of a toolchain.
  const bool is_personal = parent_of(folder) == home || parent_of(folder) == join_path(home, ".local");
  Strings others;
  for (const auto& entry : entries_of(folder)) {
    const auto name = entry.path().filename().native();
    if (std::error_code unknown; entry.is_symlink(unknown) || is_program(entry)) continue;
    if (is_personal || !RE2::FullMatch(name, part) || is_secret_name(name)) others.push_back(entry.path());
  }
  return others;
}

}  // namespace sandbox::host
// NOLINTEND(misc-no-recursion)

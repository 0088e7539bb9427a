#pragma once

#include "project/environment/toolchains/folder.hpp"
#include "project/environment/toolchains/toolchains.hpp"

namespace sandbox::environment {

/// Where one toolchain adds what one folder needs to a recipe.
struct Plan {
  Recipe& recipe;
  std::string toolchain;
  Folder folder;
  const ManifestWish& wish;
  /// Whether a test run with no command would use this toolchain.
  bool is_tested = false;
  /// Whether the image is this toolchain's.
  bool is_host = false;

  bool has_official_image() const { return is_host && !wish.has_image && !wish.images.contains(toolchain); }

  /// Whether a sandbox with no daemon has this folder from the machine.
  bool finds_installed(const std::string& name) const {
    return wish.installed && wish.installed->has(folder.path_of(name));
  }

  /// It runs in `folder`, unless it is of the `system` stage or says otherwise.
  void add(Step step) const;
  void set(const std::string& variable) const { add_once(recipe.variables, variable); }
  /// Puts a folder of the sandbox first on `PATH`.
  void add_to_path(const std::string& bin) const { set("PATH=" + literal_value(bin) + ":${PATH}"); }

  // These take paths from the project's top, and pass over a file that the project lacks.

  /// The steps depend on this file.
  void depend_on(const std::string& path) const;
  /// They also need it before the source: as it is, or with other bytes.
  void keep(const std::string& path) const { keep(path, folder.files().bytes(path)); }
  void keep(const std::string& path, std::string bytes) const;
  /// Those in `folder` whose names match.
  void keep_matching(const std::string& pattern) const;

  /// Installs `packages` unless the shell command `probe` succeeds.
  void require(const std::string& probe, const Strings& packages) const;
};

/// For a shell.
std::string quoted_word(const std::string& word);
/// Shell text that runs `command` in a folder, and stays where it is.
std::string in_folder(const std::string& folder, const std::string& command);
/// An absolute path in `kEnvironmentFolder`.
std::string in_environment(const std::string& name);

/// Shell text after which `$scratch` is a new folder. It goes when the script ends.
inline constexpr const char* kMakeScratch =
    "scratch=$(mktemp -d)\ntrap 'chmod -R u+w \"$scratch\"; rm -rf \"$scratch\"' EXIT\n";

}  // namespace sandbox::environment

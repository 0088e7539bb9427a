#pragma once

#include <array>

#include "project/environment/toolchains/plan.hpp"

// The toolchains that are known. To add one, define it in a file of its own and list it here.
namespace sandbox::environment {

struct ToolchainKind {
  std::string name;
  /// The official one. `{version}` is filled in.
  std::string image;
  std::string default_version;
  /// A regular expression for the names of its manifests.
  std::string manifests;
  /// And one for the test frameworks that show it to be the toolchain under test.
  std::string frameworks;
  /// A shell command that succeeds if an image has it, and Debian's packages for an image that does not.
  std::string probe;
  Strings packages;
  /// Only for a toolchain that works outside its official image too.
  struct Copy {
    /// What these folders of that image hold goes into one. They may have wildcards.
    Strings folders;
    /// `{}` stands for that one.
    Strings variables;
  } copy;

  /// Whether a folder with a manifest has code to test, and does not just configure a tool.
  bool (*is_package)(const Folder&);
  /// Whether `root` is a workspace that installs for `member` too. May be null.
  bool (*has_member)(const Folder& root, const Folder& member);
  /// The version that the project asks for, or nothing. May be null.
  std::string (*version)(const Plan&);
  void (*plan)(Plan&);
  /// Shell text for an empty `$scratch`, which fetches one small package. May be empty.
  std::string discovery;
  /// Stands in for `image` where it gives a name. May be null.
  std::string (*other_image)(const Folder&) = nullptr;
  /// Projects of every kind have one of its manifests, so only a package counts.
  bool has_common_manifest = false;
};

ToolchainKind node_toolchain();
ToolchainKind python_toolchain();
ToolchainKind go_toolchain();
ToolchainKind rust_toolchain();
ToolchainKind java_toolchain();
ToolchainKind ruby_toolchain();
ToolchainKind cpp_toolchain();

/// Of several in one folder, the first is the main one, unless the test command shows another.
inline constexpr std::array kToolchainKinds{rust_toolchain, go_toolchain,   python_toolchain, java_toolchain,
                                            ruby_toolchain, node_toolchain, cpp_toolchain};

}  // namespace sandbox::environment

#pragma once

#include <string>
#include <string_view>
#include <vector>

// A sandbox with no daemon runs on the programs of the server's own machine.
namespace sandbox {

/// The `base_image` of such a sandbox.
inline constexpr std::string_view kHostImage = "host";

/// A folder of the machine that such a sandbox may write to, and that stays as it is outside.
struct LentFolder {
  enum class Kind {
    dependencies,
    /// Its files are named after their contents, so none has a secret's name.
    content_store,
    /// It is copied, since a later build on the machine would look newer than the sandbox's sources.
    build,
    /// Dependencies that a build has compiled. It makes again whichever go missing, so no snapshot has them.
    compiled,
  };

  /// Both are absolute. The second is in the sandbox.
  std::string source;
  std::string target;
  Kind kind = Kind::dependencies;
  /// For a build folder: the paths in it that are copied, if not all are.
  std::vector<std::string> only;

  bool operator==(const LentFolder&) const = default;
};

}  // namespace sandbox

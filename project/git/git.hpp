#pragma once

#include <optional>

#include "core/os/helper_program.hpp"

namespace sandbox::project {

using Strings = std::vector<std::string>;

/// The host's git. It runs no program that a repository names, and reaches no remote. A failure throws a
/// `HelperError`, whose text completes a sentence that starts with "git".
class Git {
 public:
  /// In a folder of the user's work tree.
  static Git in_project(const std::string& folder, const Environment& inherited);
  /// In a repository of the server's own, with none of the user's settings.
  static Git in_own(const std::string& git_folder, const std::string& work_tree,
                    const Environment& inherited);

  Git with(const std::string& variable, const std::string& value) const;

  std::string run(const Strings& arguments, std::string input = "") const;
  /// Without the newline at its end.
  std::string line(const Strings& arguments, std::string input = "") const;
  Strings lines(const Strings& arguments, std::string input = "") const;
  /// As `line`, but nothing if git exits with a failure.
  std::optional<std::string> ask(const Strings& arguments, std::string input = "") const;

 private:
  Git(const std::string& folder, const Environment& inherited);
  os::HelperResult start(const Strings& arguments, std::string input) const;

  os::Program program_;
};

/// Each piece with `before` ahead of it, and `after` behind it.
template <class Pieces>
std::string listing(const Pieces& pieces, std::string_view before = "", char after = '\n') {
  std::string text;
  for (const auto& piece : pieces) text.append(before).append(piece).push_back(after);
  return text;
}

/// As git takes a path on a line of its input.
std::string quote_for_git(std::string_view path);

}  // namespace sandbox::project

// The globs with which people choose paths. One without a slash matches a name at any depth. Any other
// matches a path from the top, with `**` for any number of folders. What matches a folder covers all that is
// in it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sandbox {

/// `*.{js,ts}` becomes two globs. Throws INVALID_ARGUMENT if there would be too many.
std::vector<std::string> expand_braces(const std::string& argument, const std::vector<std::string>& globs);

/// Tidies an argument's globs as people write them: `./src/`, `*.{js,ts}`, or absolute inside `top`.
/// Throws INVALID_ARGUMENT for one that could not mean what it seems to.
std::vector<std::string> read_globs(const std::string& argument, const std::vector<std::string>& globs,
                                    std::string_view top);

/// The same for a choice of files to write, where a blank must not pass for "all".
std::vector<std::string> read_choice(const std::string& argument, const std::vector<std::string>& globs,
                                     std::string_view top);

/// Whether the glob matches this very path, whatever it does to the folders above.
bool glob_names(const std::string& glob, const std::string& path);
bool glob_covers(const std::string& glob, std::string_view path);
bool any_glob_covers(const std::vector<std::string>& globs, std::string_view path);
/// False only if the glob can name nothing under `folder`.
bool glob_may_reach_into(std::string_view glob, const std::string& folder);

}  // namespace sandbox

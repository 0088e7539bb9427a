#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "core/backend/guest.hpp"

// What a file's path says about the build that it belongs to.
namespace sandbox::project {

/// The outermost folder of `path` with a name such as `dist`. Empty if there is none.
std::string output_folder_of(const std::string& path);

/// Where a build may put a file. Only one that the project ignores can be in `any` folder.
enum class Folders { usual, any };

/// Going by the two paths, as `dist/tax.js` is from `src/tax.ts`.
bool is_built_from(std::string_view built, std::string_view source, Folders folders = Folders::usual);

/// The `src` or `lib` that a source is in, or else its own folder.
std::string source_folder_of(const std::string& source);

/// The same for a source and for what is made of it. Empty for what is not code, such as a test report.
std::string language_of(std::string_view path);
bool needs_compiler(std::string_view language);

/// The language of a file that a test can load or start. Empty for others, such as an object file or a log.
std::string runnable_language_of(const FileInfo& file);

bool is_header(const std::string& path);

/// A library or a class, and not a program that is started.
bool is_library(const std::string& path);

/// The code of one language that was built for one package.
struct Build {
  /// Empty for the top.
  std::string package;
  std::string language;

  auto operator<=>(const Build&) const = default;
};

}  // namespace sandbox::project

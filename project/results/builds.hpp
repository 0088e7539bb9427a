#pragma once

#include <compare>
#include <string>
#include <string_view>

// What a file's path says about the build that it belongs to.
namespace sandbox::project {

/// In a folder such as `dist`, or compiled.
bool is_output(const std::string& path);

/// Going by the two paths, as `dist/tax.js` is from `src/tax.ts`.
bool is_built_from(std::string_view built, std::string_view source);

/// The same for a source and for what is made of it. Empty for what is not code, such as a test report.
std::string language_of(std::string_view path);

/// The code of one language that was built for one package.
struct Build {
  /// With its closing slash, or empty for the top.
  std::string package;
  std::string language;

  auto operator<=>(const Build&) const = default;
};

Build build_of(const std::string& output);

}  // namespace sandbox::project

#include "project/git/spelling.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <re2/re2.h>
#include <utf8proc.h>

#include "core/base/text.hpp"

namespace sandbox::project {
namespace {

/// Text that is not UTF-8 stays as it is.
std::string with_composed_accents(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> composed(
      ::utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return composed ? reinterpret_cast<const char*>(composed.get()) : text;
}

}  // namespace

std::string common_spelling(std::string_view text, Likeness likeness) {
  std::string common(text);
  if (likeness.composes_accents && !is_ascii(text)) common = with_composed_accents(common);
  // Git knows the case of ASCII letters alone.
  return likeness.ignores_case ? to_lower(common) : common;
}

std::string common_pattern(std::string_view glob, Likeness likeness) {
  static const RE2 capitals(R"(\[:upper:\])", RE2::Latin1);
  auto pattern = common_spelling(glob, likeness);
  if (likeness.ignores_case) RE2::GlobalReplace(&pattern, capitals, "[:lower:]");
  return pattern;
}

}  // namespace sandbox::project

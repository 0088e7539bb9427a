#include "core/policy/registry_logins.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

namespace sandbox {
namespace {

struct LoginFormat {
  LoginFormat(const std::string& file, const std::string& login, const char* kept)
      : path("(?is)(?:.*/)?(?:" + file + ")", RE2::Latin1),
        pattern("(?im)" + login, RE2::Latin1),
        rest(kept) {}

  RE2 path;
  /// It matches comments too: people comment tokens out.
  RE2 pattern;
  /// What stands in a match's place. A value is emptied where the file would not parse without it.
  const char* rest;
};

/// A value that starts with a dollar sign names a variable, and is no secret. npm's goes all the same, since
/// Yarn refuses to start if the variable is not set.
const LoginFormat* login_format_of(std::string_view path) {
  static const std::array<LoginFormat, 7> formats{{
      {R"(\.npmrc|\.yarnrc)",
       R"(^.*(?:(?:_auth|_authtoken|_password|\b(?:username|key|cert|otp|token))["']?\s*=|_(?:auth|authtoken|password)["]? |://[^/\s]+@).*\n?)",
       ""},
      {R"(\.yarnrc\.yml)",
       R"((npmAuth(?:Token|Ident)["']?:[ \t]*)(?:"[^$"][^"\n]*"|'[^$'][^'\n]*'|[^\s$"'](?:\$\{[^}\n]*\}|[^\s,}])*))",
       R"(\1"")"},
      {R"(bunfig\.toml|\.cargo/(?:config|credentials)(?:\.toml)?)",
       R"(\b((?:token|password|secret-key)[ \t]*=[ \t]*)(?:"[^$"][^"\n]*"|'[^$'][^'\n]*'))", R"(\1"")"},
      {R"(\.bundle/config)",
       R"(^.*BUNDLE_(?:HTTPS?://\S+|\w+__(?:COM|ORG|NET|IO|DEV|CO|TEST|INTERNAL|LOCAL)):.*\n?)", ""},
      {R"(\.pypirc)", R"(^.*\bpassword[ \t]*[=:].*\n?)", ""},
      {R"(\.mvn/[^/]*settings[^/]*\.xml)", R"((<(?:password|passphrase)>)\s*[^$<\s][^<]*)", R"(\1)"},
      {R"(gradle\.properties)",
       R"(((?:(?:maven|nexus|artifactory|sonatype|ossrh|repo(?:sitory)?|gpr|github|gitlab|registry|publish|signing|)"
       R"(sonar|proxy|store|key)[\w.-]*?(?:pass(?:w(?:or)?d|phrase)?|pwd|token|secret|api[._]?key)|)"
       R"((?:maven|nexus|artifactory|sonatype|ossrh|gpr|registry|publish|signing(?:InMemory)?)[._]?(?:central)?key))"
       R"([ \t]*[=:][ \t]*)[^\s$][^\r\n]*)",
       R"(\1)"},
  }};
  const auto* found = std::ranges::find_if(
      formats, [&](const LoginFormat& it) { return RE2::FullMatch(re2::StringPiece(path), it.path); });
  return found == formats.end() ? nullptr : found;
}

const RE2& login_in_address() {
  static const RE2 login(R"((?i)(https?://)[^/\s@$"']+@)", RE2::Latin1);
  return login;
}

}  // namespace

bool may_hold_logins(std::string_view path) { return login_format_of(path) != nullptr; }

std::string without_logins(std::string_view path, std::string_view text) {
  std::string cleaned(text);
  const auto* format = login_format_of(path);
  if (format == nullptr) return cleaned;
  RE2::GlobalReplace(&cleaned, format->pattern, format->rest);
  RE2::GlobalReplace(&cleaned, login_in_address(), R"(\1)");
  return cleaned;
}

bool has_login_in_address(const std::string& text) { return RE2::PartialMatch(text, login_in_address()); }

}  // namespace sandbox

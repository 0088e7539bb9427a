#include "core/policy/fixtures.hpp"

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox {

bool is_in_test_data(std::string_view path) {
  static const RE2 data_folder(
      R"((?i)(^|/)(_*(test[-_]?)?fixtures?_*|_*test[-_]?(data|certs?|keys|files|resources|assets)_*|__mocks__|)"
      R"(_*(tests?|specs?)_*/(.*/)?(data|resources|assets))/)",
      RE2::Latin1);
  static const RE2 test_folder(R"((?i)(^|/)_*(tests?|specs?)_*/)", RE2::Latin1);
  const std::string text(path);
  if (RE2::PartialMatch(text, data_folder)) return true;
  // An `.env` beside the tests themselves often holds the login of a real service that they use.
  return RE2::PartialMatch(text, test_folder) && !to_lower(base_name(path)).starts_with(".env");
}

bool is_pem_name(std::string_view path) { return to_lower(base_name(path)).ends_with(".pem"); }

bool holds_only_certificates(std::string_view pem) {
  static const RE2 border("-----(BEGIN|END) (?:TRUSTED |X509 )?CERTIFICATE-----", RE2::Latin1);
  static const RE2 base64("[A-Za-z0-9+/=]*", RE2::Latin1);
  static const RE2 remark(
      R"(|#.*|=+|(subject|issuer) ?=.*|Bag Attributes.*|(friendlyName|localKeyID):.*|Certificate:)",
      RE2::Latin1);
  static const RE2 other_block("-----BEGIN|PRIVATE KEY", RE2::Latin1);
  if (pem.starts_with("\xEF\xBB\xBF")) pem.remove_prefix(3);
  const auto lines = split(pem, '\n');
  bool has_one = false;
  bool is_in_block = false;
  bool is_in_dump = false;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string line(trim(lines[index]));
    if (std::string side; RE2::FullMatch(line, border, &side)) {
      if (is_in_block != (side == "END")) return false;
      has_one = true;
      is_in_block = !is_in_block;
      is_in_dump = false;
      continue;
    }
    is_in_dump = line == "Certificate:" || (is_in_dump && (line.empty() || lines[index].starts_with(' ')));
    const bool is_title = index + 1 < lines.size() && lines[index + 1].starts_with("===");
    const bool is_harmless = is_in_block ? RE2::FullMatch(line, base64)
                                         : (is_in_dump || is_title || RE2::FullMatch(line, remark)) &&
                                               !RE2::PartialMatch(line, other_block);
    if (!is_harmless) return false;
  }
  return has_one && !is_in_block;
}

}  // namespace sandbox

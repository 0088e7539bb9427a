#include "core/base/credential_names.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox {

bool looks_like_credential(std::string_view name) {
  static const RE2 long_parts(
      "SECRET|PASSWORD|PASSWD|PASSPHRASE|TOKEN|CREDENTIAL|SESSION|COOKIE|SIGNING|AUTHORIZATION|CERTIFICATE|"
      "(API|ACCESS|PRIVATE|AUTH|SSH|GPG)[_-]?KEY|SSHPASS|^AWS_|^(AZURE_(CLIENT|TENANT)_ID|DATABASE_URL)$");
  // These also occur inside harmless words, such as AUTHOR and UNCERTAIN.
  static const RE2 whole_words("(^|[^A-Z])(O?AUTH|CERTS?|SSH|GPG)($|[^A-Z])");
  static const RE2 switches(kPasswordFreeSwitches);
  const auto upper = to_upper(name);
  if (RE2::FullMatch(upper, switches)) return false;
  return RE2::PartialMatch(upper, long_parts) || RE2::PartialMatch(upper, whole_words);
}

}  // namespace sandbox

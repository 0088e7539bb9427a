#include "core/policy/environment.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace sandbox {

bool is_credential(std::string_view name, const std::string& value) {
  static const RE2 certificate_words("CERT(IFICATE)?S?|^AWS_CA_BUNDLE$");
  static const RE2 path(R"(\.{0,2}/[\pL\pN ._@~:/-]+|[\w./-]+\.(pem|crt|cer))");
  auto rest = to_upper(name);
  // Where certificates lie is no secret.
  if (RE2::FullMatch(value, path)) RE2::GlobalReplace(&rest, certificate_words, "");
  return looks_like_credential(rest);
}

Environment choose_environment(const std::vector<std::string>& allowlist, const Settings& settings,
                               std::vector<std::string>& warnings) {
  static const RE2 well_formed("[A-Za-z_][A-Za-z0-9_]{0,255}");
  // With room to spare under the kernel's limit for one string, and the guest's for one request.
  constexpr std::size_t kMaxValueBytes = 100 * kKiB;
  constexpr std::size_t kMaxTotalBytes = 512 * kKiB;

  Environment chosen;
  std::size_t total_bytes = 0;
  std::size_t position = 0;
  for (const auto& entry : allowlist) {
    ++position;
    const auto equals = entry.find('=');
    const std::string name(trim(std::string_view(entry).substr(0, equals)));
    if (!RE2::FullMatch(name, well_formed)) {
      // Not quoted: a malformed entry may well be a pasted value.
      warnings.push_back(fmt::format(
          "Entry {} of environment_allowlist was dropped as malformed: write NAME or NAME=value.", position));
      continue;
    }
    const auto warn = [&](std::string_view text) { warnings.push_back(fmt::format("{} {}", name, text)); };
    const auto inherited = settings.environment.find(name);
    const bool is_set = equals != std::string::npos || inherited != settings.environment.end();
    auto value = !is_set ? "" : equals == std::string::npos ? inherited->second : entry.substr(equals + 1);
    if (is_credential(name, value) && settings.strict_env_denylist) {
      warn("was dropped: names that look like credentials are denied.");
      continue;
    }
    if (!is_set) {
      warn("was dropped: it is not set for the server. Write NAME=value to give it a value.");
      continue;
    }
    const auto bytes = name.size() + value.size() + sizeof(void*);
    if (value.size() > kMaxValueBytes || total_bytes + bytes > kMaxTotalBytes) {
      warn("was dropped: a value may take 100 KB, and all of them 512 KB. Put it in a file.");
      continue;
    }
    if (is_credential(name, value)) {
      warn("looks like a credential, and passed since STRICT_ENV_DENYLIST is off.");
    }
    total_bytes += bytes;
    chosen[name] = std::move(value);
  }
  return chosen;
}

}  // namespace sandbox

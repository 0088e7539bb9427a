#include "guest/trust.hpp"

#include <array>

#include <sys/stat.h>

#include "guest/key_store.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

constexpr const char* kBundlePath = "/.sandbox-mcp/authorities.pem";
/// Node has its own list, and would parse the whole bundle at each start.
constexpr const char* kAddedPath = "/.sandbox-mcp/added-authorities.pem";
constexpr const char* kJavaStorePath = "/.sandbox-mcp/authorities.jks";
constexpr const char* kAptSettingsPath = "/.sandbox-mcp/apt.conf";
constexpr std::array kTrustFiles{kBundlePath, kAddedPath, kJavaStorePath, kAptSettingsPath};

/// Of Debian and Alpine, Fedora, SUSE, and OpenSSL's own default.
constexpr std::array kImageBundles{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                   "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};

/// uv, Go and Ruby read the first. Yarn reads Node's, and refuses to start with a `YARN_` variable that its
/// version does not know.
constexpr std::array kBundleVariables{"SSL_CERT_FILE",      "REQUESTS_CA_BUNDLE", "PIP_CERT",
                                      "CURL_CA_BUNDLE",     "GIT_SSL_CAINFO",     "CARGO_HTTP_CAINFO",
                                      "BUNDLE_SSL_CA_CERT", "AWS_CA_BUNDLE"};
constexpr const char* kNodeVariable = "NODE_EXTRA_CA_CERTS";

/// Changes whenever the file does. Empty unless it is a plain file.
std::string stamp_of_file(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return "";
  return wire::encode(path, file.st_size, nanoseconds(file.st_ctim));
}

bool write_trust_files(Certificates added) {
  auto all = added;
  for (const char* path : kImageBundles) all.merge(read_pem(read_small_file(path)));
  return publish_file(kAddedPath, as_pem(added)) && publish_file(kBundlePath, as_pem(all)) &&
         publish_file(kJavaStorePath, as_java_key_store(all)) &&
         publish_file(kAptSettingsPath, std::string("Acquire::https::CAInfo \"") + kBundlePath + "\";\n");
}

bool update_trust_files(const std::string& authorities, const std::set<std::string>& named_files) {
  const auto stamp = [&] {
    auto all = authorities;
    for (const auto& path : named_files) all += stamp_of_file(path);
    for (const char* path : kImageBundles) all += stamp_of_file(path);
    for (const char* path : kTrustFiles) all += stamp_of_file(path);
    return all;
  };
  static std::string written;
  if (written == stamp()) return true;
  auto added = read_pem(authorities);
  for (const auto& path : named_files) added.merge(read_pem(read_small_file(path)));
  if (write_trust_files(std::move(added))) written = stamp();
  // On a full disk, the last ones are better than none.
  return ::access(kAptSettingsPath, F_OK) == 0;
}

}  // namespace

void trust_also(const std::string& authorities, Variables& variables) {
  if (authorities.empty()) return;
  std::set<std::string> named_files{value_of(variables, kNodeVariable)};
  for (const char* name : kBundleVariables) named_files.insert(value_of(variables, name));
  std::erase_if(named_files, [](const auto& path) {
    return path == kBundlePath || path == kAddedPath || stamp_of_file(path).empty();
  });
  if (!update_trust_files(authorities, named_files)) return;
  for (const char* name : kBundleVariables) variables[name] = kBundlePath;
  variables[kNodeVariable] = kAddedPath;
  variables.try_emplace("APT_CONFIG", kAptSettingsPath);
  prepend_option(variables, "JAVA_TOOL_OPTIONS", std::string("-Djavax.net.ssl.trustStore=") + kJavaStorePath);
}

void withdraw_trust() {
  if (::access(kAddedPath, F_OK) == 0 && !write_trust_files({})) remove_trust_files();
}

void remove_trust_files() {
  for (const char* path : kTrustFiles) ::unlink(path);
}

}  // namespace sandbox::guest

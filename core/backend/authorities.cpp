#include "core/backend/authorities.hpp"

#include <filesystem>
#include <memory>
#include <set>

#include <openssl/err.h>
#include <openssl/x509.h>
#include <re2/re2.h>

#include "core/backend/own_machine.hpp"
#include "core/base/base64.hpp"
#include "core/base/log.hpp"

namespace sandbox {
namespace {

/// Each in DER.
using AuthoritySet = std::set<std::string>;

std::set<std::string> named_authority_files(const Settings& settings) {
  std::set<std::string> paths;
  for (const char* name : {"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
                           "PIP_CERT", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "BUNDLE_SSL_CA_CERT",
                           "AWS_CA_BUNDLE", "NIX_SSL_CERT_FILE", "npm_config_cafile", "NPM_CONFIG_CAFILE"}) {
    paths.insert(variable(settings, name));
  }
  paths.erase("");
  return paths;
}

/// Takes only the certificate that `der` begins with, if it does.
void add_authority(const std::string& der, AuthoritySet& found) {
  const auto* begin = reinterpret_cast<const unsigned char*>(der.data());
  const auto* end = begin;
  const std::unique_ptr<X509, decltype(&X509_free)> parsed(d2i_X509(nullptr, &end, std::ssize(der)),
                                                           X509_free);
  if (parsed) found.insert(der.substr(0, static_cast<std::size_t>(end - begin)));
  ERR_clear_error();
}

std::string read_authority_file(const std::string& path) try {
  return read_config_file(path).value_or("");
} catch (const ConfigError& error) {
  log::warning("authorities_unread", {{"reason", error.what()}});
  return "";
}

/// `content` is PEM, or one certificate in DER.
void add_authorities(const std::string& content, AuthoritySet& found) {
  static const RE2 block("-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----", RE2::Latin1);
  add_authority(content, found);
  re2::StringPiece rest(content);
  for (std::string base64; RE2::FindAndConsume(&rest, block, &base64);) {
    std::erase_if(base64, [](char it) { return it == ' ' || it == '\t'; });
    add_authority(from_base64(base64).value_or(""), found);
  }
}

std::vector<std::string> authority_files_under(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored)) paths.push_back(entry->path());
  }
  return paths;
}

/// What an administrator has added, by each distribution's rule for which files count.
void add_local_authorities(const std::string& root, AuthoritySet& found) {
  for (const auto& path : authority_files_under(root + "/usr/local/share/ca-certificates")) {
    if (path.ends_with(".crt")) add_authorities(read_authority_file(path), found);
  }
  for (const char* source :
       {"/etc/pki/ca-trust/source", "/etc/ca-certificates/trust-source", "/etc/pki/trust"}) {
    // The others there may be listed in order to be distrusted.
    for (const auto& path : authority_files_under(root + source)) {
      const bool is_anchor = path.starts_with(root + source + "/anchors/");
      if (!is_anchor && !path.ends_with(".p11-kit")) continue;
      const auto content = read_authority_file(path);
      const auto says = [&](const char* line) { return content.find(line) != std::string::npos; };
      if (is_anchor || (says("\ntrusted: true") && !says("\nx-distrusted: true")))
        add_authorities(content, found);
    }
  }
}

/// A variable often names a whole bundle, most of which every image has.
void drop_stock_authorities(const std::string& root, AuthoritySet& found) {
  AuthoritySet stock;
  for (const char* folder : {"/usr/share/ca-certificates/mozilla", "/usr/share/ca-certificates/trust-source",
                             "/usr/share/pki/ca-trust-source", "/usr/share/pki/trust"}) {
    for (const auto& path : authority_files_under(root + folder))
      add_authorities(read_authority_file(path), stock);
  }
  for (const auto& der : stock) found.erase(der);
}

std::string authority_as_pem(const std::string& der) {
  constexpr std::size_t kLineBytes = 64;
  const auto base64 = to_base64(der, Base64::standard);
  std::string pem = "-----BEGIN CERTIFICATE-----\n";
  for (std::size_t at = 0; at < base64.size(); at += kLineBytes) pem += base64.substr(at, kLineBytes) + "\n";
  return pem + "-----END CERTIFICATE-----\n";
}

}  // namespace

std::string read_extra_authorities(const Settings& settings, const std::string& root) {
  // They travel in one message to the guest. This is twice the size of a whole stock bundle.
  constexpr std::size_t kMostBytes = std::size_t{512} * 1024;
  AuthoritySet found;
  for (const auto& path : named_authority_files(settings)) add_authorities(read_authority_file(path), found);
  if (!found.empty()) drop_stock_authorities(root, found);
  add_local_authorities(root, found);
  std::string pem;
  for (const auto& der : found) {
    const auto next = authority_as_pem(der);
    if (pem.size() + next.size() > kMostBytes) {
      log::warning("authorities_unread", {{"reason", "there are over 512 KB of them"}});
      break;
    }
    pem += next;
  }
  return pem;
}

}  // namespace sandbox

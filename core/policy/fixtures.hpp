#pragma once

#include <string_view>

// The files that have a secret's name, but are no secret.
namespace sandbox {

/// Whether a file lies where projects keep the data of their tests. `path` starts at the repository's top.
bool is_in_test_data(std::string_view path);

bool is_pem_name(std::string_view path);

/// At least one, with nothing around them but comments and what OpenSSL prints about a certificate.
bool holds_only_certificates(std::string_view pem);

}  // namespace sandbox

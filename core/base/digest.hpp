#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace sandbox {

/// A checksum of bytes that come in pieces.
class Digest {
 public:
  /// SHA-1 only because git names its objects by it.
  enum Algorithm { sha256, sha1 };

  explicit Digest(Algorithm algorithm);

  void add(std::string_view bytes);
  std::string hex() &&;

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

/// In hex.
std::string sha256_of(std::string_view bytes);

}  // namespace sandbox

#include "store/draft.hpp"

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#include "core/byte_size.hpp"

namespace sandbox::store {

Draft::~Draft() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

Stored Draft::fill(const ByteSource& source) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) != 1) {
    throw std::runtime_error("OpenSSL has no SHA-256");
  }
  Stored stored;
  const bool complete = source([&](std::string_view bytes) {
    EVP_DigestUpdate(hash.get(), bytes.data(), bytes.size());
    stored.size += std::ssize(bytes);
    pending_ += bytes;
    if (std::ssize(pending_) >= kMiB) spill();
  });
  if (!complete) return {};
  std::array<char, 32> digest{};
  EVP_DigestFinal_ex(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  stored.digest = to_hex({digest.data(), digest.size()});
  return stored;
}

void Draft::spill() {
  if (!file_) {
    auto path = folder_ + "/XXXXXX";
    file_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
    if (!file_) throw storage_error("create a file in", folder_);
    path_ = std::move(path);
  }
  if (!write_all(file_.get(), pending_)) throw storage_error("write to", folder_);
  pending_.clear();
}

bool Draft::publish(const std::string& path) {
  spill();
  bool moved = ::rename(path_.c_str(), path.c_str()) == 0;
  if (!moved && errno == ENOENT) {
    for (auto end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
      ::mkdir(path.substr(0, end).c_str(), 0700);
    }
    moved = ::rename(path_.c_str(), path.c_str()) == 0;
  }
  if (!moved && errno != EISDIR && errno != ENOTDIR && errno != ENAMETOOLONG) {
    throw storage_error("create", path);
  }
  if (moved) path_.clear();
  return moved;
}

Error storage_error(const std::string& action, const std::string& path) {
  const auto reason = std::generic_category().message(errno);
  return {ErrorCode::storage_error,
          fmt::format(
              "Cannot {} {}: {}. Free space or mend the permissions there, or set SANDBOX_MCP_STATE_DIR to "
              "another folder.",
              action, path, reason),
          {{"path", path}, {"reason", reason}}};
}

}  // namespace sandbox::store

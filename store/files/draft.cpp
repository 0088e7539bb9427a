#include "store/files/draft.hpp"

#include <cstdio>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/byte_size.hpp"
#include "core/base/digest.hpp"
#include "core/base/paths.hpp"
#include "core/os/files.hpp"

namespace sandbox::store {

Draft::~Draft() {
  if (!path_.empty()) ::unlink(path_.c_str());
}

Stored Draft::fill(const ByteSource& source) {
  Digest hash(Digest::sha256);
  Stored stored;
  const bool complete = source([&](std::string_view bytes) {
    hash.add(bytes);
    stored.size += std::ssize(bytes);
    add(bytes);
  });
  if (!complete) return {};
  stored.digest = std::move(hash).hex();
  return stored;
}

void Draft::add(std::string_view bytes) {
  pending_ += bytes;
  if (std::ssize(pending_) < kMiB) return;
  spill();
  // The disk then works while the rest comes.
  if (::lseek(file_.get(), 0, SEEK_CUR) / kMiB % 8 == 0) os::begin_flush(file_.get());
}

void Draft::spill() {
  if (!file_) {
    auto path = prefix_ + "XXXXXX";
    file_ = Descriptor(::mkostemp(path.data(), O_CLOEXEC));
    if (!file_) throw storage_error("create a file in", std::string(parent_of(prefix_)));
    path_ = std::move(path);
  }
  if (!write_all(file_.get(), pending_)) throw storage_error("write to", std::string(parent_of(prefix_)));
  pending_.clear();
}

void Draft::flush() {
  spill();
  if (!os::flush(file_.get()) && errno != EINVAL) throw storage_error("flush", path_);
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

bool is_shortage(int number) {
  return number == ENOSPC || number == EDQUOT || number == EMFILE || number == ENFILE || number == ENOMEM;
}

Error storage_error(const std::string& action, const std::string& path) {
  const int number = errno;
  const auto reason = std::generic_category().message(number);
  return {ErrorCode::storage_error,
          fmt::format("Cannot {} {}: {}. Free space or mend the permissions there, or set "
                      "SANDBOX_MCP_STATE_DIR to another folder.",
                      action, path, reason),
          {{"path", path}, {"reason", reason}},
          is_shortage(number) ? Cause::store_full_or_busy : Cause::other};
}

}  // namespace sandbox::store

#pragma once

#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "core/model/contents.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::store {

/// Bytes on their way to a file that must appear whole. Small ones wait in memory, so that content which
/// turns out to be stored already costs no write.
class Draft {
 public:
  /// Larger ones wait in a file whose path starts with `prefix`, on the same file system as their place.
  explicit Draft(std::string prefix) : prefix_(std::move(prefix)) {}
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  Stored fill(const ByteSource& source);
  void add(std::string_view bytes);
  /// Nothing for a larger one.
  std::optional<std::string_view> bytes_in_memory() const {
    return file_ ? std::nullopt : std::optional<std::string_view>(pending_);
  }

  /// So that a power cut cannot leave an empty file in the place of the one that it replaces.
  void flush();

  /// Makes the folders on the way. Returns false if a file is where a folder must be, or the reverse.
  bool publish(const std::string& path);

 private:
  void spill();

  std::string prefix_;
  std::string pending_;
  std::string path_;
  Descriptor file_;
};

/// Whether this errno says that something has run out, which may come back.
bool is_shortage(int number);

/// A STORAGE_ERROR for the system call that just failed.
Error storage_error(const std::string& action, const std::string& path);

}  // namespace sandbox::store

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace sandbox {

using ByteSink = std::function<void(std::string_view)>;
/// Pours its bytes into the sink. Returning false says that they are incomplete, and must be discarded.
using ByteSource = std::function<bool(const ByteSink&)>;

inline ByteSource source_of(std::string_view bytes) {
  return [bytes](const ByteSink& sink) {
    sink(bytes);
    return true;
  };
}

struct Stored {
  /// SHA-256 in hex; empty if the bytes were discarded.
  std::string digest;
  std::int64_t size = 0;

  bool operator==(const Stored&) const = default;
};

/// By name.
using StoredFiles = std::map<std::string, Stored>;

/// Stores the files of one project, for one thread. Nothing counts as stored before `finish`.
class Intake {
 public:
  virtual ~Intake() = default;
  /// `stamp` is the host file's, from before it was read.
  virtual Stored put(const ByteSource& source, std::int64_t stamp) = 0;
  /// What the project's last intake got from the file with this stamp, if that is still stored.
  virtual std::optional<Stored> recall(std::int64_t stamp) = 0;
  virtual void finish() = 0;
};

/// File contents, each kept once under its digest. Calls block, and are safe from several threads.
class Contents {
 public:
  virtual ~Contents() = default;
  virtual Stored put(const ByteSource& source) = 0;
  virtual void read(const std::string& digest, const ByteSink& sink) const = 0;
  virtual std::unique_ptr<Intake> begin_intake(const std::string& project_path) = 0;

  std::string get(const std::string& digest) const {
    std::string content;
    read(digest, [&](std::string_view bytes) { content += bytes; });
    return content;
  }
};

}  // namespace sandbox

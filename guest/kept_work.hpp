#pragma once

#include <memory>

#include "guest/shared/messages.hpp"
#include "guest/stream.hpp"

// What lies in `wire::kKeptFolder`, and how a later guest serves it as the workspace that it was copied from.
// That guest may be of a later version, so these formats only ever gain files.
namespace sandbox::guest {

/// A `wire::KeptWork`, and then a list of `KeptFolder`s, one for each folder of the workspace. It is there
/// only while no channel is open, so it is never older than what a server has seen.
inline constexpr const char* kKeptListing = "listing";
/// Holds the changed files, each under its `kept_name`.
inline constexpr const char* kKeptFiles = "files";

struct KeptFolder {
  std::string path;
  bool is_readable = true;
  /// Whole `wire::Listed` records.
  std::string entries;

  std::string path_of(const wire::Listed& entry) const {
    return path.empty() ? entry.name : path + "/" + entry.name;
  }
  static auto fields(auto& self) { return std::tie(self.path, self.is_readable, self.entries); }
};

std::string kept_path(const std::string& name);
/// Whether a server may need its content: it is new, or it tells that its folder is a cache.
bool is_worth_keeping(const wire::Listed& file, std::int64_t since_ns);
/// Empty for a file that was being written as it was listed.
std::string kept_name(const wire::Listed& file);

/// These fail if no copy was kept.
std::unique_ptr<Stream> describe_kept_work();
std::unique_ptr<Stream> start_kept_list(const wire::List& request);
std::unique_ptr<Stream> start_kept_read(const wire::Read& request);

}  // namespace sandbox::guest

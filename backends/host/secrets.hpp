#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "backends/host/strings.hpp"

namespace sandbox::host {

/// Finds what must stay hidden in a folder of the machine's that a sandbox sees. A folder of dependencies has
/// thousands of files, so it walks one again only if something there has changed. Safe from several threads.
class SecretFinder {
 public:
  struct Search {
    /// Absolute.
    std::string top;
    /// The folder's own path in the project, and the globs that keep paths of the project out.
    std::string place;
    Strings excluded;
    /// For a toolchain, which is large, and whose own tests have keys. Its settings lie near the top.
    bool is_shallow = false;

    auto operator<=>(const Search&) const = default;
  };

  struct Found {
    /// From the top.
    std::set<std::string> hidden;
    /// Of each folder, and of each file that was judged by its content.
    std::vector<std::pair<std::string, std::uint64_t>> stamps;
  };

  /// The very same result for as long as nothing has changed.
  std::shared_ptr<const Found> find(const Search& search);

 private:
  std::mutex mutex_;
  std::map<Search, std::shared_ptr<const Found>> earlier_;
};

}  // namespace sandbox::host

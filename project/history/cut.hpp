#pragma once

#include "project/history/host_repository.hpp"

namespace sandbox::project {

/// Where a history that is too large ends.
struct Cut {
  /// As the file `shallow` has them: the commits whose parents stay out.
  std::string shallow;
  /// The ids of the refs that lead to no commit that goes in.
  std::set<std::string> dropped;
};

/// Keeps about `most_bytes` of the newest commits, and all since `nearest_tag`, which may be empty. Nothing
/// if all fit.
std::optional<Cut> choose_cut(const HostRepository& repository, const std::string& nearest_tag,
                              std::int64_t most_bytes, const Git& git);

/// What the objects in `range`, which has a revision on each line, take on the host.
std::int64_t bytes_in(const Git& git, std::string range, const Strings& options = {});

/// Whether any history of it could take more. It asks no git.
bool may_exceed(const HostRepository& repository, std::int64_t bytes);

}  // namespace sandbox::project

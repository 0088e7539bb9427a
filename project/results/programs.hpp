#pragma once

#include "project/results/leftovers.hpp"

namespace sandbox::project {

/// What the workspace's compiled files are made of. They keep the names of their sources, unless they are
/// stripped.
class Programs {
 public:
  /// `workspace` is that folder's absolute path.
  Programs(Guest& guest, std::string job_id, std::string workspace)
      : guest_(guest), job_id_(std::move(job_id)), workspace_(std::move(workspace)) {}

  bool is_script(const std::string& path);
  /// One that is too large to read may be.
  bool may_be_rust(const std::string& path);
  /// A header goes by the names of the sources that include it, too.
  bool names(const std::string& path, const CodeEdit& edit);

 private:
  bool is_listed_by_cargo(const std::string& path, const std::string& source);
  const std::vector<std::string>& includers_of(const std::string& header);
  const std::optional<std::string>& content_of(const std::string& path);

  Guest& guest_;
  std::string job_id_;
  std::string workspace_;
  std::int64_t bytes_read_ = 0;
  std::map<std::string, std::optional<std::string>> contents_;
  std::map<std::string, std::vector<std::string>> includers_;
};

}  // namespace sandbox::project

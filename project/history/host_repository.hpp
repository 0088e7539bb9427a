#pragma once

#include <set>

#include "project/history/layout.hpp"

namespace sandbox::project {

/// A branch, a tag or `HEAD`.
struct HostRef {
  std::string name;
  std::string id;
  /// The same, unless it is an annotated tag.
  std::string commit;
};

struct IndexEntry {
  /// From the project's top.
  std::string path;
  std::string mode;
  std::string id;
  char stage = '0';
  /// Git overlooks it, as outside a sparse checkout.
  bool is_skipped = false;
};

/// What a history is made from. Reading it changes nothing.
struct HostRepository {
  /// Absolute.
  std::string common_folder;
  std::string object_format;
  /// As the file of that name has it.
  std::string head;
  /// Empty before the first one.
  std::string head_commit;
  std::vector<HostRef> refs;
  /// As `repository_config` takes them.
  std::map<std::string, std::string> settings;
  /// The commits whose parents a shallow clone lacks, a line each.
  std::string shallow;
  bool is_partial = false;
  std::vector<IndexEntry> index;
  /// The rules from outside the project's folder, as they hold from its top.
  std::string outer_ignore_rules;
  std::string outer_attributes;
};

HostRepository read_repository(const std::string& project_path, const Environment& environment);

std::string find_common_folder(const std::string& project_path, const Environment& environment);

}  // namespace sandbox::project

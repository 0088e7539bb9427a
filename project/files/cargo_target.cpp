#include "project/files/cargo_target.hpp"

#include <set>

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

/// Without the names that a crate on the machine has too.
std::set<std::string> downloaded_crates(const std::string& lockfile) {
  static const RE2 package(R"re((?m)^name = "([^"]+)"\r?\nversion = "[^"]+"\r?\n?(source = )?)re",
                           RE2::Latin1);
  std::set<std::string> downloaded;
  std::set<std::string> local;
  re2::StringPiece rest(lockfile);
  for (std::string name, source; RE2::FindAndConsume(&rest, package, &name, &source);)
    (source.empty() ? local : downloaded).insert(name);
  std::erase_if(downloaded, [&](const std::string& name) { return local.contains(name); });
  return downloaded;
}

}  // namespace

std::vector<LentFolder> lend_compiled_crates(const LentFolder& target) {
  const auto crates =
      downloaded_crates(read_host_file(join_path(parent_of(target.source), "Cargo.lock")).value_or(""));
  const auto parts_in = [&](const std::string& folder) {
    std::vector<std::string> paths;
    // Each is named after its crate and a hash of how that was built.
    for (const auto& part : list_host_folder(target.source, folder).value_or(std::vector<FileInfo>())) {
      const auto name = base_name(part.path);
      if (part.kind == FileKind::folder && crates.contains(std::string(name.substr(0, name.rfind('-')))))
        paths.push_back(part.path);
    }
    return paths;
  };
  const auto loan_of = [&](const std::string& part, LentFolder::Kind kind) {
    return LentFolder{join_path(target.source, part), join_path(target.target, part), kind};
  };
  LentFolder records{target.source, target.target, LentFolder::Kind::build, parts_in("debug/.fingerprint")};
  if (records.only.empty()) return {};
  records.only.insert(records.only.end(), {"CACHEDIR.TAG", ".rustc_info.json"});
  std::vector lent{records, loan_of("debug/deps", LentFolder::Kind::compiled)};
  // Not their whole folder, where the project's own build script would find the machine's later objects.
  for (const auto& output : parts_in("debug/build")) lent.push_back(loan_of(output, LentFolder::Kind::build));
  return lent;
}

}  // namespace sandbox::project

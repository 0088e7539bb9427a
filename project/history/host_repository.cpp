#include "project/history/host_repository.hpp"

#include <filesystem>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/git/outer_rules.hpp"
#include "project/git/repository.hpp"
#include "project/host/host_tree.hpp"

namespace sandbox::project {
namespace {

void read_host_refs(const Git& git, HostRepository& repository) {
  const auto* format = "--format=%(refname) %(objectname) %(objecttype) %(*objectname) %(type) %(HEAD)";
  for (const auto& line : git.lines({"for-each-ref", format, "refs/heads", "refs/tags"})) {
    const auto fields = split(line, ' ');
    const std::string id(fields[1]);
    const auto commit = fields.at(2) == "commit" ? id
                        : fields.at(4) == "commit"
                            ? std::string(fields[3])
                            : git.ask({"rev-parse", "--quiet", "--verify", id + "^{commit}"}).value_or("");
    // A tag of a blob or a tree would bring in what no rule has judged.
    if (commit.empty()) continue;
    const auto& ref = repository.refs.emplace_back(HostRef{std::string(fields[0]), id, commit});
    if (!line.ends_with('*')) continue;
    repository.head = "ref: " + ref.name;
    repository.head_commit = ref.commit;
  }
  if (!repository.head.empty()) return;
  const auto commit = git.ask({"rev-parse", "--quiet", "--verify", "HEAD^{commit}"});
  repository.head = commit ? *commit : "ref: " + git.line({"symbolic-ref", "HEAD"});
  repository.head_commit = commit.value_or("");
  if (commit) repository.refs.push_back({"HEAD", *commit, *commit});
}

std::vector<IndexEntry> read_host_index(const Git& git) {
  std::vector<IndexEntry> entries;
  const auto output = git.run({"ls-files", "--stage", "-v", "-z"});
  for (const auto line : split(output, '\0')) {
    const auto tab = line.find('\t');
    if (tab == std::string_view::npos) continue;
    const auto fields = pieces_of(line.substr(0, tab), ' ');
    entries.push_back({std::string(line.substr(tab + 1)), fields.at(1), fields.at(2), fields.at(3)[0],
                       fields[0] == "S" || std::islower(fields[0][0]) != 0});
  }
  return entries;
}

bool has_promisor_pack(const std::string& common_folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(common_folder + "/objects/pack", error);
       !error && entry != std::filesystem::end(entry); entry.increment(error)) {
    if (entry->path().extension() == ".promisor") return true;
  }
  return false;
}

std::string real_folder(const std::string& project_path, const std::string& path) {
  std::error_code ignored;
  return std::filesystem::canonical(std::filesystem::path(project_path) / path, ignored);
}

}  // namespace

std::string find_common_folder(const std::string& project_path, const Environment& environment) {
  const auto git = Git::in_project(project_path, environment);
  return real_folder(project_path, git.line({"rev-parse", "--git-common-dir"}));
}

HostRepository read_repository(const std::string& project_path, const Environment& environment) {
  const auto git = Git::in_project(project_path, environment).with("GIT_NO_REPLACE_OBJECTS", "1");
  // Each start of git shows in the time of a creation, so it is asked only for what is not known.
  const auto view = view_repository(project_path, environment);
  HostRepository repository{.common_folder = view.common_folder.empty()
                                                 ? find_common_folder(project_path, environment)
                                                 : real_folder(project_path, view.common_folder)};
  read_host_refs(git, repository);
  repository.object_format =
      repository.head_commit.size() == kSha1Length ? "sha1" : git.line({"rev-parse", "--show-object-format"});
  for (const auto& entry :
       pieces_of(git.ask({"config", "-z", "--get-regexp", kCopiedSettings}).value_or(""), '\0')) {
    const auto end = entry.find('\n');
    if (end != std::string::npos && end + 1 < entry.size())
      repository.settings[entry.substr(0, end)] = entry.substr(end + 1);
  }
  repository.shallow = read_host_file(join_path(repository.common_folder, "shallow")).value_or("");
  repository.is_partial = has_promisor_pack(repository.common_folder);
  repository.index = read_host_index(git);
  repository.outer_ignore_rules = rules_within(view.prefix, view.outer_ignore_files, RuleKind::ignore);
  repository.outer_attributes = rules_within(view.prefix, view.outer_attribute_files, RuleKind::attributes);
  return repository;
}

}  // namespace sandbox::project

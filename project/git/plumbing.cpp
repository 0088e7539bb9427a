#include "project/git/plumbing.hpp"

#include <fmt/format.h>

#include "core/base/text.hpp"

namespace sandbox::project {

std::vector<TreeChange> diff_trees(const Git& git, const Strings& arguments, std::string input) {
  Strings command{
      "diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-abbrev", "--ignore-submodules=none"};
  append(command, arguments);
  const auto output = git.run(command, std::move(input));
  const auto pieces = split(output, '\0');
  std::vector<TreeChange> changes;
  std::string commit;
  for (std::size_t at = 0; at + 1 < pieces.size(); ++at) {
    if (!pieces[at].starts_with(':')) {
      commit = pieces[at];
      continue;
    }
    const auto fields = pieces_of(pieces[at].substr(1), ' ');
    changes.push_back(
        {commit, std::string(pieces[++at]), {fields.at(0), fields.at(2)}, {fields.at(1), fields.at(3)}});
  }
  return changes;
}

std::map<std::string, TreeEntry> list_tree(const Git& git, const std::string& tree) {
  std::map<std::string, TreeEntry> entries;
  for (const auto& line : pieces_of(git.run({"ls-tree", "-r", "-z", "--full-tree", tree}), '\0')) {
    const auto tab = line.find('\t');
    const auto fields = pieces_of(line.substr(0, tab), ' ');
    entries[line.substr(tab + 1)] = {fields.at(0), fields.at(2)};
  }
  return entries;
}

std::vector<GitCommit> list_commits(const Git& git, std::string range, const Strings& options) {
  Strings command{"rev-list", "--topo-order", "--reverse", "--format=%m %H %T %P", "--stdin"};
  append(command, options);
  std::vector<GitCommit> commits;
  for (const auto& line : git.lines(command, std::move(range))) {
    if (line.starts_with("commit ")) continue;
    const auto fields = pieces_of(line, ' ');
    commits.push_back({fields.at(1), fields.at(2), {fields.begin() + 3, fields.end()}, fields[0] == "-"});
  }
  return commits;
}

std::map<std::string, std::string> read_objects(const Git& git, const Strings& ids) {
  std::map<std::string, std::string> objects;
  const auto output = ids.empty() ? "" : git.run({"cat-file", "--batch", "--buffer"}, listing(ids));
  for (std::size_t at = 0; at < output.size();) {
    const auto end = output.find('\n', at);
    const auto head = pieces_of(std::string_view(output).substr(at, end - at), ' ');
    at = end + 1;
    if (head.size() < 3) continue;
    const auto size = std::stoul(head[2]);
    objects[head[0]] = output.substr(at, size);
    at += size + 1;
  }
  return objects;
}

std::string index_line(const TreeEntry& entry, const std::string& path, char stage) {
  return fmt::format("{} {} {}\t{}{}", entry.mode, entry.id, stage, path, '\0');
}

bool is_ancestor(const Git& git, const std::string& older, const std::string& newer) {
  return git.ask({"merge-base", "--is-ancestor", older, newer}).has_value();
}

}  // namespace sandbox::project

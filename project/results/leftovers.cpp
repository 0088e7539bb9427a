#include "project/results/leftovers.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/tree_search.hpp"
#include "project/results/unread_changes.hpp"

namespace sandbox::project {
namespace {

std::string_view stem_of(std::string_view path) {
  const auto name = base_name(path);
  return name.substr(0, name.find('.'));
}

/// Files whose names differ only in their endings.
struct Namesakes {
  std::vector<std::string> deleted;
  std::vector<std::string> present;
};

std::map<std::string, Namesakes, std::less<>> find_namesakes(const std::vector<std::string>& deleted,
                                                             FileTree& tree) {
  constexpr int kMaxDepth = 16;
  std::map<std::string, Namesakes, std::less<>> by_stem;
  for (const auto& path : deleted) by_stem[std::string(stem_of(path))].deleted.push_back(path);
  if (by_stem.empty()) return by_stem;
  search_tree(tree, "", kMaxDepth, {"node_modules", ".git", "site-packages"}, [&](const FileInfo& file) {
    const auto found = by_stem.find(stem_of(file.path));
    if (found != by_stem.end() && file.kind == FileKind::file) found->second.present.push_back(file.path);
    return true;
  });
  return by_stem;
}

}  // namespace

bool is_built_from(std::string_view built, std::string_view source) {
  static const RE2 source_form(R"((?s)(?:(.*?/)?(src/main/\w+|src|lib|source)/)?(.+)(\.\w+))", RE2::Latin1);
  static const RE2 script(R"(\.(?:[cm]?ts|[jt]sx|coffee|vue|svelte))");
  std::string package;
  std::string root;
  std::string name;
  std::string extension;
  if (built == source ||
      !RE2::FullMatch(std::string(source), source_form, &package, &root, &name, &extension))
    return false;
  // Most fail here, before a pattern is compiled.
  if (built.find(name) == std::string_view::npos) return false;
  const auto quote = [](std::string_view text) { return RE2::QuoteMeta(std::string(text)); };
  const auto compiled = RE2::FullMatch(extension, script)
                            ? R"(\.[cm]?js)"
                            : fmt::format(R"((?:{})?\.(?:o|class|node|(?:[\w-]+\.)?so))", quote(extension));
  const auto beside = quote(source.substr(0, source.size() - extension.size())) + compiled;
  // `lib` may as well hold sources, so it must mirror theirs.
  const auto* lib = root == "lib" || root.empty() ? "" : R"(|lib(?:/(?:esm?|cjs|commonjs|module))?)";
  const auto in_output = fmt::format("(?:{})?(?:(?:dist|build|out|obj|target)(?:/.*)?{})/{}(?:{}|{})",
                                     quote(package), lib, quote(name), compiled, quote(extension));
  return RE2::FullMatch(std::string(built), RE2(beside + "|" + in_output, RE2::Latin1));
}

std::vector<std::string> find_used_leftovers(const ChangeSet& changes, Guest& guest) {
  constexpr std::size_t kMostAsked = 100;
  std::vector<std::string> leftovers;
  for (const auto& [stem, namesakes] : find_namesakes(deleted_sources(changes), guest)) {
    for (const auto& path : namesakes.present) {
      const auto made_it = [&](const std::string& source) { return is_built_from(path, source); };
      // After a move, the new source or what is built from it can look like a leftover.
      if (leftovers.size() < kMostAsked && std::ranges::any_of(namesakes.deleted, made_it) &&
          std::ranges::none_of(namesakes.present, made_it) &&
          !std::ranges::binary_search(changes.changes, path, {}, &Change::path)) {
        leftovers.push_back(path);
      }
    }
  }
  if (leftovers.empty()) return {};
  for (const auto& file : guest.survey_edits(leftovers)) {
    if (file.use == EditedFile::Use::unread) std::erase(leftovers, file.path);
  }
  return leftovers;
}

void note_leftovers(TestSummary& summary, std::vector<std::string> leftovers) {
  if (summary.outcome != TestOutcome::passed || leftovers.empty()) return;
  for (auto& path : leftovers) path = abbreviate(path, 200);
  summary.outcome = TestOutcome::unknown;
  summary.reason = fmt::format(
      "The tests may have used {}, whose source has been deleted. Remove the old build, and build again.",
      some_of(leftovers));
}

}  // namespace sandbox::project

#include "project/results/leftovers.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/tree_search.hpp"

namespace sandbox::project {
namespace {

std::string_view stem_of(std::string_view path) {
  const auto name = base_name(path);
  return name.substr(0, name.find('.'));
}

}  // namespace

bool is_built_from(std::string_view built, std::string_view source) {
  static const RE2 source_form(R"((?s)(?:(.*?/)?(?:src/main/\w+|src|lib|source)/)?(.+)(\.\w+))", RE2::Latin1);
  static const RE2 script(R"(\.(?:[cm]?ts|[jt]sx|coffee|vue|svelte))");
  std::string package;
  std::string name;
  std::string extension;
  if (built == source || !RE2::FullMatch(std::string(source), source_form, &package, &name, &extension))
    return false;
  const auto same = RE2::QuoteMeta(extension);
  const auto compiled = RE2::FullMatch(extension, script)
                            ? R"(\.[cm]?js)"
                            : "(?:" + same + R"()?\.(?:o|class|node|(?:[\w-]+\.)?so))";
  const auto beside =
      RE2::QuoteMeta(std::string(source.substr(0, source.size() - extension.size()))) + compiled;
  const auto output_folder = fmt::format("(?:{})?(?:dist|build|out|obj|target{})/", RE2::QuoteMeta(package),
                                         source.starts_with(package + "lib/") ? "" : "|lib");
  const auto in_output =
      fmt::format("{}(?:.*/)?{}(?:{}|{})", output_folder, RE2::QuoteMeta(name), compiled, same);
  return RE2::FullMatch(std::string(built), RE2(beside + "|" + in_output, RE2::Latin1));
}

std::vector<std::string> find_used_leftovers(const std::vector<std::string>& deleted_sources, Guest& guest) {
  constexpr std::size_t kMostAsked = 100;
  constexpr int kMaxDepth = 16;
  if (deleted_sources.empty()) return {};
  std::multimap<std::string_view, std::string_view> by_stem;
  for (const auto& path : deleted_sources) by_stem.emplace(stem_of(path), path);
  std::vector<std::string> leftovers;
  search_tree(guest, "", kMaxDepth, {"node_modules", ".git", "site-packages"}, [&](const FileInfo& file) {
    const auto [first, end] = by_stem.equal_range(stem_of(file.path));
    const auto made_it = [&](const auto& source) { return is_built_from(file.path, source.second); };
    if (file.kind == FileKind::file && std::any_of(first, end, made_it)) leftovers.push_back(file.path);
    return leftovers.size() < kMostAsked;
  });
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

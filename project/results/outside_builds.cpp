#include "project/results/outside_builds.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/error.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/collector.hpp"
#include "project/results/test_report/hooks.hpp"

namespace sandbox::project {
namespace {

/// Node and Python have hooks that tell what they ran.
std::vector<const CodeEdit*> last_of_each_language(const std::vector<CodeEdit>& edits) {
  std::map<std::string, const CodeEdit*> last;
  for (const auto& edit : edits) {
    const auto language = language_of(edit.file.path);
    if (!edit.goes_into_build || edit.file.use == EditedFile::Use::deleted || language.empty() ||
        language == "script" || language == "py")
      continue;
    auto*& known = last[language];
    if (known == nullptr || edit.file.changed_ns > known->file.changed_ns) known = &edit;
  }
  const auto values = std::views::values(last);
  return {values.begin(), values.end()};
}

/// The last arguments of `find_builds.sh`.
std::vector<std::string> how_to_recognise(const CodeEdit& edit, const std::string& workspace) {
  static const RE2 named_in_build(R"(([^/]+\.(?:c|cc|cpp|cxx|java|kt|scala))$|([^/]+)\.pyx$)", RE2::Latin1);
  static const RE2 in_library(R"((?s)(?:^|/)(?:lib|src)/(.+))", RE2::Latin1);
  const auto& source = edit.file.path;
  const auto language = language_of(source);
  std::string name;
  std::string cython_module;
  if (!needs_compiler(language)) {
    name = base_name(source);
    RE2::PartialMatch(source, in_library, &name);
    return {"copied", name, edit.first_digest};
  }
  if (source.ends_with(".go")) return {"compiled", join_path(workspace, source)};
  if (is_header(source)) return {"included"};
  if (!RE2::PartialMatch(source, named_in_build, &name, &cython_module)) return {"compiled"};
  if (!cython_module.empty()) name = "PyInit_" + cython_module;
  if (language != "jvm") return {"compiled", name};
  static const RE2 in_package(R"((?s)(?:^|/)src/(?:\w+/(?:java|kotlin|scala)/)?(.+)\.\w+$)", RE2::Latin1);
  name = stem_of(source);
  RE2::PartialMatch(source, in_package, &name);
  return {"compiled", name + ".class"};
}

}  // namespace

OutsideBuilds find_outside_builds(const std::string& job_id, const Leftovers& leftovers,
                                  const std::set<std::string>& opened, const std::string& workspace,
                                  Guest& guest) {
  const bool opened_an_edit = std::ranges::any_of(leftovers.edits, [&](const CodeEdit& edit) {
    return edit.goes_into_build && (edit.has_bytecode || opened.contains(edit.file.path));
  });
  OutsideBuilds found;
  auto edits = last_of_each_language(leftovers.edits);
  std::ranges::copy(last_of_each_language(leftovers.rewrites), std::back_inserter(edits));
  int searches = 0;
  for (const auto* edit : edits) {
    const auto& source = edit->file.path;
    const auto language = language_of(source);
    const bool is_rewrite = edit->unseen_since_ns != 0;
    if (is_rewrite && (!needs_compiler(language) || source.ends_with(".go"))) continue;
    // Go leaves no program behind, and a script runs as it is.
    if (opened.contains(source) && (source.ends_with(".go") || !needs_compiler(language))) continue;
    const auto has_it = [&](const BuiltFile& built) {
      if (!built.is_built_since(*edit) || built.build->language != language || !built.may_hold(*edit))
        return false;
      // One that the run neither made nor opened says nothing of what it used instead.
      const auto watched = leftovers.watched.find(built.file.path);
      return watched == leftovers.watched.end() || watched->second != built.file.modified_ns ||
             opened.contains(built.file.path);
    };
    if (std::ranges::any_of(list_built(leftovers, guest), has_it)) continue;

    std::vector<std::string> arguments{workspace, source,
                                       std::to_string(edit->unseen_since_ns / 1'000'000'000)};
    append(arguments, how_to_recognise(*edit, workspace));
    std::string output;
    if (!collect_output(
            test_report::build_finder(fmt::format("{}-outside-{}", job_id, ++searches), arguments), guest,
            64 * kKiB, [&](std::string_view bytes) { output += bytes; })) {
      throw Error(ErrorCode::sandbox_backend_error,
                  "The search for a build of " + printable(source) + " did not end.");
    }
    for (const auto line : split(output, '\n')) {
      if (line.starts_with('/')) found.old.emplace_back(line);
    }
    const bool may_have_left_nothing = source.ends_with(".go") && edit->file.use == EditedFile::Use::read;
    if (output.empty() && needs_compiler(language) && !opened_an_edit && !is_rewrite &&
        !may_have_left_nothing)
      found.uncompiled.push_back(source);
  }
  return found;
}

}  // namespace sandbox::project

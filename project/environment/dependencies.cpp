#include "project/environment/dependencies.hpp"

#include <set>

#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "project/environment/documents.hpp"

namespace sandbox::environment {
namespace {

/// Unlike `Json`, it does not mind the order of keys.
nlohmann::json parts_of(const Json& document, const Strings& pointers) {
  nlohmann::json parts;
  for (const auto& pointer : pointers) parts.emplace_back(value_at(document, pointer));
  return parts;
}

nlohmann::json matches_in(const std::string& text, const RE2& pattern) {
  std::set<std::string> found;
  re2::StringPiece rest(text);
  for (std::string match; RE2::FindAndConsume(&rest, pattern, &match);) found.insert(match);
  return found;
}

nlohmann::json dependencies_in(const std::string& path, const std::string& text) {
  static const RE2 bound(R"(([\w.\]-]+ *(?:[=<>~!]=|[<>]) *\d[\w.*]*(?:, *[=<>~!]+ *\d[\w.*]*)*))",
                         RE2::Latin1);
  static const RE2 line(R"((?m)^[ \t]*([^#\s](?:[^#\n]*[^#\s])?))", RE2::Latin1);
  const auto name = base_name(path);
  if (name == "package.json") {
    return parts_of(parse_json(path, text), {"/dependencies", "/devDependencies", "/optionalDependencies",
                                             "/overrides", "/resolutions", "/pnpm"});
  }
  if (name == "pyproject.toml") {
    return parts_of(parse_toml(path, text),
                    {"/project/dependencies", "/project/optional-dependencies", "/dependency-groups",
                     "/tool/poetry/dependencies", "/tool/poetry/dev-dependencies", "/tool/poetry/group",
                     "/tool/uv/dev-dependencies", "/tool/uv/sources", "/tool/pdm/dev-dependencies"});
  }
  if (name == "setup.py" || name == "setup.cfg" || name == "tox.ini") return matches_in(text, bound);
  if (name.ends_with(".txt") || name == "Pipfile") return matches_in(plain_text(text), line);
  return plain_text(text);
}

}  // namespace

bool lists_dependencies(const std::string& path) {
  static const RE2 list(
      R"((?:.*/)?(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|)"
      R"((?:yarn|bun|uv|poetry|pdm|Pipfile)\.lock|bun\.lockb|Pipfile|pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|)"
      R"([^/]*(?:requirements|constraints)[^/]*(?:/[^/]+)?\.txt))",
      RE2::Latin1);
  return RE2::FullMatch(path, list);
}

bool changes_dependencies(const std::string& path, const std::string& before, const std::string& after) try {
  return lists_dependencies(path) && dependencies_in(path, before) != dependencies_in(path, after);
} catch (const BadDocument&) {
  return true;
}

}  // namespace sandbox::environment

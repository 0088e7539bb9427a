#include <set>
#include <utility>

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "project/environment/mirrors/python.hpp"

namespace sandbox::environment {
namespace {

struct UvIndex {
  /// An index that is `pinned` serves only the packages that a project asks of it.
  enum class Role { main, extra, flat, pinned };

  Role role;
  UserSetting url;
  std::string name;
};

void add_uv_variables(const MirrorSurvey& survey, std::vector<UvIndex>& indexes) {
  using enum UvIndex::Role;
  static const RE2 named(R"((?:([\w.-]+)=)?(.*))", RE2::Latin1);
  for (const auto& [variable, role] : {std::pair{"UV_DEFAULT_INDEX", main},
                                       {"UV_INDEX_URL", main},
                                       {"UV_INDEX", extra},
                                       {"UV_EXTRA_INDEX_URL", extra},
                                       {"UV_FIND_LINKS", flat}}) {
    const auto value = survey.variable(variable);
    for (const auto& word : words_in(value)) {
      for (const auto piece : role == flat ? split(word, ',') : std::vector<std::string_view>{word}) {
        UvIndex index{role, {.origin = variable}};
        if (RE2::FullMatch(piece, named, &index.name, &index.url.value)) indexes.push_back(index);
      }
    }
  }
}

/// Whether there was such a file.
bool add_uv_file(MirrorSurvey& survey, const std::string& path, std::vector<UvIndex>& indexes) {
  using enum UvIndex::Role;
  const auto file = survey.read(path, parse_toml);
  for (const auto& entry : value_at(file, "/index")) {
    auto role = text_at(entry, "/format") == "flat" ? flat : extra;
    if (value_at(entry, "/default") == true) role = main;
    if (value_at(entry, "/explicit") == true) role = pinned;
    indexes.push_back({role, {text_at(entry, "/url"), path}, text_at(entry, "/name")});
  }
  for (const std::string table : {"/", "/pip/"}) {
    for (const auto& [key, role] :
         {std::pair{"index-url", main}, {"extra-index-url", extra}, {"find-links", flat}}) {
      for (const auto& url : texts_at(file, table + key)) indexes.push_back({role, {url, path}});
    }
  }
  return !file.is_null();
}

/// The strongest comes first.
std::vector<UvIndex> list_uv_indexes(MirrorSurvey& survey) {
  static const RE2 yes("(?i)1|true|yes|on");
  std::vector<UvIndex> indexes;
  add_uv_variables(survey, indexes);
  if (const auto named = survey.variable("UV_CONFIG_FILE"); !named.empty()) {
    add_uv_file(survey, named, indexes);
  } else if (!RE2::FullMatch(survey.variable("UV_NO_CONFIG"), yes)) {
    add_uv_file(survey, survey.in_user_config("uv/uv.toml"), indexes);
    auto paths = survey.in_system_configs("uv/uv.toml");
    paths.push_back(survey.in_system("/etc/uv/uv.toml"));
    for (const auto& path : paths) {
      if (add_uv_file(survey, path, indexes)) break;
    }
  }
  return indexes;
}

std::string uv_login(const MirrorSurvey& survey, const std::string& name) {
  static const RE2 sign("[^A-Z0-9]", RE2::Latin1);
  auto word = to_upper(name);
  RE2::GlobalReplace(&word, sign, "_");
  return basic_login(survey.variable("UV_INDEX_" + word + "_USERNAME"),
                     survey.variable("UV_INDEX_" + word + "_PASSWORD"));
}

}  // namespace

PythonIndexes read_uv_indexes(MirrorSurvey& survey) {
  using enum UvIndex::Role;
  PythonIndexes found;
  std::set<std::string> names;
  bool has_main = false;
  for (const auto& [role, url, name] : list_uv_indexes(survey)) {
    if (!name.empty() && !names.insert(name).second) continue;
    if (role == main && std::exchange(has_main, true)) continue;
    const auto address = admit_python_index(survey, url, uv_login(survey, name));
    if (!address) continue;
    if (role == main) found.main = address;
    if (role == extra) found.extra.push_back(*address);
    if (role == flat) found.flat.push_back(*address);
  }
  return found;
}

}  // namespace sandbox::environment

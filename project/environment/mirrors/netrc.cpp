#include "project/environment/mirrors/netrc.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

/// Takes the next keyword and its value from `rest`, and passes over comments and macros.
bool take_netrc_field(re2::StringPiece& rest, std::string& keyword, std::string& value) {
  static const RE2 ignored(R"((?:\s|#.*|macdef\s.*(?:\n.+)*)*)", RE2::Latin1);
  static const RE2 field(R"re((default)(?:\s|$)|(\S+)\s+(?:"((?:[^"\\]|\\.)*)"|(\S+)))re", RE2::Latin1);
  static const RE2 escape(R"(\\(.))", RE2::Latin1);
  std::string lone;
  std::string quoted;
  RE2::Consume(&rest, ignored);
  if (!RE2::Consume(&rest, field, &lone, &keyword, &quoted, &value)) return false;
  RE2::GlobalReplace(&quoted, escape, R"(\1)");
  keyword += lone;
  value += quoted;
  return true;
}

}  // namespace

UserSetting netrc_login(MirrorSurvey& survey, const Destination& place) {
  const auto path = first_filled({survey.variable("NETRC"), survey.in_home(".netrc")});
  const auto text = survey.read(path).value_or("");
  re2::StringPiece rest(text);
  std::map<std::string, std::string> entry;
  bool is_found = false;
  for (std::string keyword, value; take_netrc_field(rest, keyword, value);) {
    if (keyword == "machine" || keyword == "default") {
      if (is_found) break;
      is_found = to_lower(value) == place.bare_host() || to_lower(value) == place.text();
    } else if (is_found) {
      entry[keyword] = value;
    }
  }
  return {basic_login(first_filled({entry["login"], entry["user"]}), entry["password"]), path};
}

}  // namespace sandbox::environment

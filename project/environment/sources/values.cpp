#include "project/environment/sources/values.hpp"

#include <re2/re2.h>

#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/recipe.hpp"

namespace sandbox::environment {
namespace {

using Translation = std::function<std::string(const std::string&)>;

std::string translate_pieces(const std::string& text, const RE2& pattern, const Translation& match,
                             const Translation& between) {
  std::string result;
  re2::StringPiece rest(text);
  const char* from = text.data();
  for (re2::StringPiece found; RE2::FindAndConsume(&rest, pattern, &found); from = rest.data()) {
    result += between({from, found.data()});
    result += match(std::string(found));
  }
  return result + between(std::string(rest));
}

const RE2& value_signs() {
  static const RE2 signs(R"((\$\$|\$\{\w+\}))", RE2::Latin1);
  return signs;
}

}  // namespace

bool is_variable_name(const std::string& name) {
  static const RE2 well_formed(kVariableName);
  return RE2::FullMatch(name, well_formed);
}

bool has_variables(const std::string& value) { return literal_value(text_of_value(value)) != value; }

std::string text_of_value(const std::string& value) {
  return translate_pieces(
      value, value_signs(), [](const auto& sign) { return sign == "$$" ? "$" : ""; }, std::identity());
}

std::string shell_word(const std::string& value) {
  if (value.empty()) return "''";
  return translate_pieces(
      value, value_signs(), [](const auto& sign) { return sign == "$$" ? "'$'" : '"' + sign + '"'; },
      [](const auto& text) { return text.empty() ? text : quote_command({text}); });
}

std::string to_value(const std::string& text, const std::string& pattern, const Translation& translate) {
  return translate_pieces(text, RE2(pattern, RE2::Latin1), translate, literal_value);
}

std::string shown_name(const std::string& name) { return "'" + printable(abbreviate(name, 100)) + "'"; }

}  // namespace sandbox::environment

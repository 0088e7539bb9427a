#include "project/results/test_report/manifest.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/json_fields.hpp"
#include "project/results/test_report/pattern.hpp"

namespace sandbox::test_report {

// Nothing deeper than a script's name matters.
Manifest::Manifest(const std::string& text) : json_(parse_to_depth(2, text)) {}

std::string Manifest::text_at(const char* key) const { return std::string(text_field(json_, key)); }

std::string Manifest::script(const std::string& name) const {
  const auto scripts = json_.find("scripts");
  return scripts == json_.end() ? "" : std::string(trim(text_field(*scripts, name.c_str())));
}

bool Manifest::has_test_script() const {
  static const Pattern placeholder(R"((?i)^echo\b[^;&|]*no tests?\b[^;&|]*(?:(?:&&|;) *exit \d+)?$)");
  const auto text = script("test");
  return !text.empty() && !placeholder.find(text);
}

bool Manifest::depends_on(const char* package) const {
  const auto lists = [&](const char* kind) {
    const auto found = json_.find(kind);
    return found != json_.end() && found->contains(package);
  };
  return lists("devDependencies") || lists("dependencies");
}

}  // namespace sandbox::test_report

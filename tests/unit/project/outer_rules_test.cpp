#include "project/git/outer_rules.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::testing {

TEST_CASE("rules from above a folder are rewritten to hold from its top") {
  using project::RuleKind;
  const std::string top =
      "\xEF\xBB\xBF*.log\r\n# note\n/a/b/out/\n!a/*/keep\n/other/x\n**/deep/x\na/**/y\n/a/b/\ntmp/\n";
  CHECK(project::rules_within("a/b", {{"", top}, {"a", "b/near\n"}}, RuleKind::ignore) ==
        "*.log\n/out/\n!/keep\n**/deep/x\n**/y\ntmp/\n/near\n");
  CHECK(project::rules_within("a", {{"", "*.txt text eol=crlf\na/x.bin -text\nb/* binary\n"}},
                              RuleKind::attributes) == "*.txt text eol=crlf\n/x.bin -text\n");
}

}  // namespace sandbox::testing

#include "guest/variables.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox::guest {
namespace {

std::string expanded_from(const std::string& value) {
  Variables variables{{"PATH", "/bin"}, {"TRICK", "${PATH}$$"}};
  set_expanded(variables, {"IT=" + value});
  return variables.at("IT");
}

TEST_CASE("guest variables: a name in braces stands for its value, and all else for itself") {
  CHECK(expanded_from("/venv:${PATH}:${UNSET}.") == "/venv:/bin:.");
  CHECK(expanded_from("$$ $${PATH} $$${PATH}") == "$ ${PATH} $/bin");
  CHECK(expanded_from("$PATH a=b ${PATH $") == "$PATH a=b ${PATH $");
  CHECK(expanded_from("${TRICK}") == "${PATH}$$");
  CHECK(expanded_from("").empty());
}

TEST_CASE("guest variables: each sees those before it") {
  Variables variables;
  set_expanded(variables, {"A=${B}1", "B=${A}2", "A=${A}${B}", "NO_VALUE"});
  CHECK(variables == Variables{{"A", "112"}, {"B", "12"}});
}

TEST_CASE("guest variables: one that keeps doubling is refused by name") {
  Variables variables{{"A", "x"}};
  set_expanded(variables, testing::Strings(16, "A=${A}${A}"));
  CHECK(variables.at("A").size() == 65536);
  CHECK_THROWS_WITH(set_expanded(variables, {"A=${A}${A}"}), Catch::Contains("variable A is over 128 KB"));
}

}  // namespace
}  // namespace sandbox::guest

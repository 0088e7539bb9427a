#include "core/policy/registry_logins.hpp"

#include "tests/support/helpers.hpp"

namespace sandbox {

TEST_CASE("a package manager's settings lose their logins, and keep the rest") {
  const auto [path, text, cleaned] = GENERATE(table<std::string, std::string, std::string>({
      {".npmrc",
       "a=true\n//r.example/:_authToken=x\r\n;_password = y\nregistry=https://u:p@r.example\nfund=false",
       "a=true\nfund=false"},
      {"web/.NPMRC", "_auth=x", ""},
      {".yarnrc", "\"//r.example/:_authToken\" \"x\"\nsave-exact true\n", "save-exact true\n"},
      {".yarnrc.yml", "a:\r\n  npmAuthToken: x\r\n  npmAuthIdent: 'u:p'\r\nnpmAuthToken: \"${T}\"\r\n",
       "a:\r\n  npmAuthToken: \"\"\r\n  npmAuthIdent: \"\"\r\nnpmAuthToken: \"${T}\"\r\n"},
      {"bunfig.toml", R"(a = { token = "x", url = "https://u:p@r.example" })",
       R"(a = { token = "", url = "https://r.example" })"},
      {".cargo/config.toml", "[registries.a]\ntoken = 'x'\n", "[registries.a]\ntoken = \"\"\n"},
      {".bundle/config", "BUNDLE_GEMS__EXAMPLE__COM: \"u:p\"\nBUNDLE_BUILD__PG: \"a:b\"\n",
       "BUNDLE_BUILD__PG: \"a:b\"\n"},
      {".pypirc", "[a]\npassword = x\n", "[a]\n"},
      {".mvn/settings.xml", "<password>x</password><password>${env.P}</password>",
       "<password></password><password>${env.P}</password>"},
      {"gradle.properties", "nexusPassword=x\r\ngpr.key = y\ntest.db.password=z\n",
       "nexusPassword=\r\ngpr.key = \ntest.db.password=z\n"},
      {"gradle.properties",
       "artifactory_repoKey=a\ngithubToken=x\nartifactoryApiKey=x\nAPP_STORE_PASSWORD=x\n",
       "artifactory_repoKey=a\ngithubToken=\nartifactoryApiKey=\nAPP_STORE_PASSWORD=\n"},
      {".yarnrc.yml", "a: {npmAuthIdent: ci:${PASS}}", "a: {npmAuthIdent: \"\"}"},
      {"gradle.properties", "artifactory_key=x\nmavenCentralKey=x\nnexusKey=x\nsigningInMemoryKey=x\n",
       "artifactory_key=\nmavenCentralKey=\nnexusKey=\nsigningInMemoryKey=\n"},
      {"gradle.properties", "githubPackagesPassword=x\nsonar.token=x\nnexusPass=x\nmavenPwd=x\n",
       "githubPackagesPassword=\nsonar.token=\nnexusPass=\nmavenPwd=\n"},
      {"config.toml", "token = 'x'", "token = 'x'"},
  }));
  CAPTURE(path);
  CHECK(without_logins(path, text) == cleaned);
  CHECK(may_hold_logins(path) == (text != cleaned));
}

TEST_CASE("only a login that is written out counts in an address") {
  CHECK(has_login_in_address("--index-url https://u:p@r.example/simple"));
  for (const char* text : {"git+ssh://git@r.example/a", "https://r.example/@a/b", "https://u:${T}@r.example"})
    CHECK_FALSE(has_login_in_address(text));
}

}  // namespace sandbox

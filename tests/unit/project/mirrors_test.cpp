#include "project/environment/mirrors/mirrors.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "core/base/base64.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

/// Every made-up secret has this in it.
constexpr const char* kMirrorSecret = "s3cret";

struct MirrorsFixture {
  /// Names are under `home/` or `etc/`.
  using Files = std::map<std::string, std::string>;
  /// By URL, the header's value. That of a Basic login is decoded.
  using Logins = std::map<std::string, std::string>;

  /// Also checks what must hold of any result.
  Logins read(const Files& files, const Environment& variables = {}) {
    for (const auto& [name, content] : files) machine.write(name, content);
    found = environment::read_mirrors({.home = machine / "home", .environment = variables}, machine.path());
    const auto shown = join(found.variables, "\n") + found.script + join(found.warnings, "\n");
    CHECK_FALSE(contains(to_lower(shown), kMirrorSecret));
    for (const auto& variable : found.variables) CHECK(printable(variable) == variable);
    Logins logins;
    for (const auto& [place, uses_tls, path, header] : found.registries) {
      CHECK(printable(header) == header);
      const bool is_basic = header.starts_with("Basic ");
      if (is_basic) CHECK_FALSE(contains(shown, header.substr(6)));
      const auto url = (uses_tls ? "https://" : "http://") + place.entry() + path;
      CHECK(logins.emplace(url, is_basic ? from_base64(header.substr(6)).value() : header).second);
    }
    return logins;
  }

  std::string variable(const std::string& name) const {
    const auto entry = std::ranges::find_if(
        found.variables, [&](const std::string& one) { return one.starts_with(name + "="); });
    return entry == found.variables.end() ? "(unset)" : entry->substr(name.size() + 1);
  }

  /// A file in the sandbox's home, after the script has run.
  std::string written(const std::string& name) const {
    const auto command = quote_command(
        {"env", "-i", "PATH=/usr/bin:/bin", "HOME=" + machine / kGuest, "sh", "-ec", found.script});
    REQUIRE(std::system(command.c_str()) ==
            0);  // NOLINT(bugprone-command-processor): the script is under test.
    return std::string(trim(machine.read(kGuest + name)));
  }

  static constexpr const char* kGuest = "a guest's home/";
  TemporaryFolder machine;
  environment::Mirrors found;
};

const MirrorsFixture::Files& settings_of_every_manager() {
  static const MirrorsFixture::Files files{
      {"home/.npmrc", R"(; a comment
# registry=https://old.test/
registry = "https://npm.test/all/"
@corp:registry=http://localhost:4873 ; ours
//npm.test/:_authToken=s3cret-npm
)"},
      {"home/.yarnrc.yml", R"(# a comment
npmScopes:
  berry: {npmRegistryServer: "https://yarn.test", npmAuthIdent: "y:s3cret"}
)"},
      {"home/.pip/pip.conf", "[global]\n# a comment\nindex-url = https://pip.test/simple\n"},
      {"home/.netrc", "machine pip.test # a comment\n  login p\n  password s3cret\n"},
      {"home/.config/uv/uv.toml", "[[index]] # a comment\nurl = 'https://u:s3cret@uv.test/simple'\n"},
      {"home/.cargo/config.toml", R"([source.crates-io] # a comment
replace-with = "corp"
[registries.corp]
index = "sparse+https://cargo.test/index/"
token = "s3cret-cargo"
)"},
      {"home/.config/go/env", "GOPROXY=https://g:s3cret@go.test,direct\n# a comment\n"},
      {"home/.m2/settings.xml", R"(<?xml version="1.0"?>
<settings><!-- a comment -->
  <mirrors><mirror><id>m</id><url>https://maven.test/all</url><mirrorOf>*</mirrorOf></mirror></mirrors>
  <servers><server><id>m</id><username>m</username><password>s3cret</password></server></servers>
</settings>
)"},
      {"home/.bundle/config", R"(---
# a comment
BUNDLE_MIRROR__HTTPS://PUBLIC__TEST/: "https://gems.test"
BUNDLE_GEMS__TEST: "b:s3cret"
)"}};
  return files;
}

}  // namespace

TEST_CASE_METHOD(MirrorsFixture, "mirrors: with no settings everything is empty") {
  CHECK(read({}, {{"PATH", "/bin"}}).empty());
  CHECK(found.variables.empty());
  CHECK(found.script.empty());
  CHECK(found.warnings.empty());
  CHECK(found.authority_files.empty());
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a byte-order mark and CRLF make no difference") {
  const Logins expected{{"https://npm.test/all/", "Bearer s3cret-npm"},
                        {"http://localhost:4873/", ""},
                        {"https://yarn.test/", "y:s3cret"},
                        {"https://pip.test/simple/", "p:s3cret"},
                        {"https://uv.test/simple/", "u:s3cret"},
                        {"https://cargo.test/index/", "s3cret-cargo"},
                        {"https://go.test/", "g:s3cret"},
                        {"https://maven.test/all/", "m:s3cret"},
                        {"https://gems.test/", "b:s3cret"}};
  CHECK(read(settings_of_every_manager()) == expected);
  const auto clean = found;
  Files saved;
  for (const auto& [name, content] : settings_of_every_manager()) {
    saved[name] = "\xEF\xBB\xBF";
    for (const auto line : split(content, '\n')) saved[name].append(line).append("\r\n");
  }
  CHECK(read(saved) == expected);
  CHECK(found.variables == clean.variables);
  CHECK(found.script == clean.script);
  CHECK(found.warnings.empty());
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: no secret shows, whichever byte of a file is lost") {
  for (const auto& [name, content] : settings_of_every_manager()) {
    for (std::size_t place = 0; place < content.size(); ++place) {
      if (std::isalnum(static_cast<unsigned char>(content[place])) != 0) continue;
      const auto damaged = std::string(content).erase(place, 1);
      CAPTURE(damaged);
      read({{name, damaged}});
    }
    machine.write(name, "");
  }
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a login for a host that no setting names is not used") {
  CHECK(read({{"home/.npmrc", "//public.test/:_authToken=s3cret\n_auth=czNjcmV0"},
              {"home/.yarnrc.yml",
               "npmAuthToken: s3cret\nnpmRegistries: {'https://public.test': {npmAuthToken: s3cret}}\n"
               "npmScopes: {own: {npmAuthToken: s3cret}, corp: {npmRegistryServer: 'https://corp.test'}}"},
              {"home/.netrc", "machine site.test login a password s3cret\ndefault login b password s3cret"},
              {"home/.cargo/credentials.toml", "registry.token = 's3cret'\nregistries.gone.token = 's3cret'"},
              {"home/.m2/settings.xml",
               "<settings><servers><server><id>central</id><password>s3cret</password></server></servers>"
               "</settings>"},
              {"home/.bundle/config", "BUNDLE_GEMS__TEST: a:s3cret"}},
             {{"npm_config_registry", "https://npm.test"}, {"PIP_INDEX_URL", "https://pip.test"}}) ==
        Logins{{"https://npm.test/", ""}, {"https://corp.test/", ""}, {"https://pip.test/", ""}});
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a file that cannot be read is named, and the others still count") {
  const std::string name =
      GENERATE("home/.yarnrc.yml", "home/.config/uv/uv.toml", "home/.cargo/config.toml",
               "home/.m2/settings.xml", "home/.bundle/config", "etc/pip.conf", "home/.npmrc/x");
  CHECK(read({{name, "a = [s3cret: {\n\"<"}, {"home/.gemrc", ":sources: ['https://gems.test']"}}) ==
        Logins{{"https://gems.test/", ""}});
  REQUIRE(found.warnings.size() == 1);
  CHECK(found.warnings[0].starts_with(machine / name.substr(0, name.rfind("/x"))));
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a URL that is unusable or could show a secret is refused") {
  const std::string url =
      GENERATE("https://a.test/x\nPATH=s3cret", "https://a:s3cret\n@a.test", "file:///s3cret",
               "https://a.test/?key=s3cret", "https://me:12/s3cret@a.test/", "https://a.test:0",
               "https://a.test/${UNSET}", "https://a.test/${MY_TOKEN}/", "s3cret");
  CHECK(read({}, {{"npm_config_registry", url}, {"MY_TOKEN", "s3cret-in-a-path"}}).empty());
  CHECK(found.variables.empty());
  REQUIRE(found.warnings.size() == 1);
  CHECK(found.warnings[0].starts_with("npm_config_registry: "));
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a login with a line break or an unset variable is left out") {
  const std::string line = GENERATE("//a.test/:_authToken=${BROKEN}", "//a.test/:_authToken=${UNSET}",
                                    "//a.test/:username=me\n//a.test/:_password=${UNSET}");
  CHECK(read({{"home/.npmrc", "registry=https://a.test\n" + line}}, {{"BROKEN", "s3cret\r\nHost: b.test"}}) ==
        Logins{{"https://a.test/", ""}});
  CHECK(found.warnings.size() == 1);
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: a relative path is not followed, since it could be a project's") {
  const auto relative = std::filesystem::relative(machine / "pip.conf").string();
  CHECK(read({{"pip.conf", "[global]\nindex-url=https://a.test"}}, {{"PIP_CONFIG_FILE", relative}}).empty());
  REQUIRE(found.warnings.size() == 1);
  CHECK(contains(found.warnings[0], "absolute path"));
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: the script keeps an image's settings, and can run twice") {
  read({{"home/.npmrc", "@a:registry=https://a.test/a%2Fb$(id)'`id`"},
        {"home/.m2/settings.xml", settings_of_every_manager().at("home/.m2/settings.xml")},
        {kGuest + std::string(".npmrc"), "fund=false"},
        {kGuest + std::string(".m2/settings.xml"), "<settings/>"}});
  const auto first = written(".npmrc");
  CHECK(first == "fund=false\n@a:registry=https://a.test/a%2Fb%24%28id%29%27%60id%60");
  CHECK(written(".npmrc") == first);
  CHECK(written(".m2/settings.xml").starts_with("<settings>\n"));
  CHECK(written(".m2/settings.xml.orig") == "<settings/>");
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: npm's variables beat the user's file, which beats the system's") {
  CHECK(read({{"etc/npmrc", "registry=https://system.test"}}) == Logins{{"https://system.test/", ""}});
  CHECK(read({{"home/.yarnrc", "registry \"https://classic.test\""}}) ==
        Logins{{"https://classic.test/", ""}});
  CHECK(read({{"home/.npmrc", "registry=https://user.test\ncafile=~/ca.pem"}}) ==
        Logins{{"https://user.test/", ""}});
  CHECK(found.authority_files == Strings{machine / "home/ca.pem"});
  CHECK(read({{"other", "registry=https://other.test"}}, {{"NPM_CONFIG_USERCONFIG", machine / "other"}}) ==
        Logins{{"https://other.test/", ""}});
  CHECK(read({}, {{"NPM_CONFIG_REGISTRY", "HTTP://Env.test:81/"}}) == Logins{{"http://env.test:81/", ""}});
  CHECK(found.variables ==
        Strings{"npm_config_registry=http://env.test:81/", "pnpm_config_registry=http://env.test:81/",
                "COREPACK_NPM_REGISTRY=http://env.test:81", "YARN_NPM_REGISTRY_SERVER=http://env.test:81/",
                "YARN_UNSAFE_HTTP_WHITELIST=env.test"});
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: npm's login is the one nearest to the registry's path") {
  CHECK(read({{"home/.npmrc", R"(registry=https://old.test
_auth=bWU6czNjcmV0
@a:registry=https://${HOST}/npm/a
@b:registry=https://corp.test/npm/ab/
@c:registry=https://corp.test:8443/
//corp.test/:username=me
//corp.test/:_password="czNjcmV0"
//${HOST}/npm/a/:_authToken=${TOKEN}
)"}},
             {{"HOST", "corp.test"}, {"TOKEN", "s3cret"}}) ==
        Logins{{"https://old.test/", "me:s3cret"},
               {"https://corp.test/npm/a/", "Bearer s3cret"},
               {"https://corp.test/npm/ab/", "me:s3cret"},
               {"https://corp.test:8443/", ""}});
  CHECK(contains(written(".yarnrc.yml"), "\"a\":\n    npmRegistryServer: \"https://corp.test/npm/a\""));
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: Yarn's registries and logins serve npm too") {
  CHECK(read({{"home/.yarnrc.yml", R"(npmRegistryServer: "${SERVER:-https://all.test}"
npmAuthToken: s3cret-file
npmScopes: {a: {npmRegistryServer: "https://a.test/npm"}}
npmRegistries: {"//a.test/npm/": {npmAuthToken: s3cret-a}}
)"}},
             {{"YARN_NPM_AUTH_TOKEN", "s3cret-all"}}) ==
        Logins{{"https://all.test/", "Bearer s3cret-all"}, {"https://a.test/npm/", "Bearer s3cret-a"}});
  CHECK(variable("npm_config_registry") == "https://all.test");
  CHECK(written(".npmrc") == "@a:registry=https://a.test/npm");
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: pip's files and variables count in pip's order") {
  const auto file = [](const std::string& host) { return "[global]\nindex_url = https://" + host; };
  for (const std::string name :
       {"etc/xdg/pip/pip.conf", "etc/pip.conf", "home/.pip/pip.conf", "home/.config/pip/pip.conf"}) {
    CHECK(read({{name, file("a.test/" + name)}}) == Logins{{"https://a.test/" + name + "/", ""}});
  }
  read({{"named", "[global]"}}, {{"PIP_CONFIG_FILE", machine / "named"}});
  CHECK(variable("PIP_INDEX_URL") == "https://a.test/etc/pip.conf");
  CHECK(read({}, {{"PIP_CONFIG_FILE", "/dev/null"}}).empty());
  read({{"etc/pip.conf", "[install]\nindex-url: https://install.test"}});
  CHECK(variable("PIP_INDEX_URL") == "https://install.test");
  read({}, {{"PIP_INDEX_URL", "https://env.test"}});
  CHECK(variable("UV_DEFAULT_INDEX") == "https://env.test");
}

TEST_CASE_METHOD(MirrorsFixture,
                 "mirrors: pip's logins come from the URL or netrc, and plain hosts are trusted") {
  CHECK(read({{"etc/pip.conf", R"([global]
index-url = http://me%40corp:s3cret%2F@127.0.0.1:3141/simple
cert = /ca.pem
extra-index-url =
    https://a.test/simple
    https://s3cret@b.test/simple
)"},
              {"home/.netrc", R"(macdef init
machine a.test login macro password s3cret

machine b.test login b password machine
machine A.test login a password "s3cret \"#1"
machine a.test login later password s3cret
)"}}) == Logins{{"http://127.0.0.1:3141/simple/", "me@corp:s3cret/"},
                {"https://a.test/simple/", "a:s3cret \"#1"},
                {"https://b.test/simple/", "s3cret:"}});
  CHECK(variable("PIP_EXTRA_INDEX_URL") == "https://a.test/simple https://b.test/simple");
  CHECK(variable("PIP_TRUSTED_HOST") == "127.0.0.1:3141");
  CHECK(found.authority_files == Strings{"/ca.pem"});
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: uv's indexes add up, and the strongest default counts") {
  CHECK(
      read({{"etc/uv/uv.toml", "index-url = 'https://system.test'\npip.extra-index-url = ['https://c.test']"},
            {"home/.config/uv/uv.toml", R"(index = [
  {url = "https://main.test", default = true},
  {name = "my-own", url = "https://hidden.test"},
  {url = "https://pinned.test", explicit = true},
])"}},
           {{"UV_INDEX", "my-own=https://a.test https://b.test"},
            {"UV_INDEX_MY_OWN_USERNAME", "me"},
            {"UV_INDEX_MY_OWN_PASSWORD", "s3cret"}}) == Logins{{"https://main.test/", ""},
                                                               {"https://a.test/", "me:s3cret"},
                                                               {"https://b.test/", ""},
                                                               {"https://c.test/", ""},
                                                               {"https://pinned.test/", ""}});
  CHECK(variable("UV_INDEX") == "https://a.test https://b.test https://c.test");
  CHECK(variable("PIP_INDEX_URL") == "https://main.test");
  CHECK(read({}, {{"UV_NO_CONFIG", "1"}}).empty());
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: Cargo's replacements are followed to their end") {
  CHECK(read({{"home/.cargo/config.toml", R"([source]
crates-io.replace-with = "first"
first.replace-with = "last"
last.registry = "sparse+https://mirror.test/"
[registries]
my-own.index = "https://hidden.test/"
corp.index = "sparse+https://mirror.test/"
)"},
              {"home/.cargo/credentials.toml",
               "[registries]\nmy-own.token = 's3cret'\ncorp.token = 's3cret-corp'"}},
             {{"CARGO_REGISTRIES_MY_OWN_INDEX", "https://git.test/index"}}) ==
        Logins{{"https://mirror.test/", "s3cret-corp"}, {"https://git.test/index/", "s3cret"}});
  CHECK(variable("CARGO_REGISTRIES_CORP_INDEX") == "sparse+https://mirror.test/");
  CHECK(variable("CARGO_REGISTRIES_CORP_TOKEN") == "added-by-the-server");
  CHECK(written(".cargo/config.toml") == R"([source."crates-io"]
replace-with = "last"
[source."last"]
registry = "sparse+https://mirror.test/")");

  const std::string end = GENERATE("directory = '/vendor'", "replace-with = 'crates-io'");
  CHECK(read({{"home/.cargo/config", "source.crates-io.replace-with = 'x'\nsource.x." + end}}).empty());
  CHECK(found.script.empty());
  CHECK(found.warnings.size() == 1);
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: Go's list keeps its order and its separators") {
  const Files files{
      {"home/.config/go/env", "GOPROXY=https://hidden.test\nGOPRIVATE=*.corp.test\nGOSUMDB=off"},
      {"home/.netrc", "machine a.test login a password s3cret machine b.test login b password s3cret"}};
  CHECK(read(files, {{"GOPROXY", "a.test/go|file:///cache,http://b.test,direct,https://never.test"}}) ==
        Logins{{"https://a.test/go/", "a:s3cret"}, {"http://b.test/", ""}});
  CHECK(found.variables ==
        Strings{"GOPROXY=https://a.test/go|http://b.test,direct", "GOSUMDB=off", "GOPRIVATE=*.corp.test"});
  CHECK(read({}, {{"GOENV", "off"}, {"GOSUMDB", "sum.test+01+Ab/c https://me:s3cret@sum.test/db"}}) ==
        Logins{{"https://sum.test/db/", "me:s3cret"}});
  CHECK(found.variables == Strings{"GOSUMDB=sum.test+01+Ab/c https://sum.test/db"});
}

TEST_CASE_METHOD(MirrorsFixture,
                 "mirrors: Maven's mirrors and active repositories get their servers' logins") {
  CHECK(read({{"etc/maven/settings.xml", R"(<settings><mirrors>
  <mirror><id>all</id><url>https://hidden.test</url><mirrorOf>*</mirrorOf></mirror>
  <mirror><id>no</id><url>http://0.0.0.0/</url><mirrorOf>external:http:*</mirrorOf><blocked>true</blocked></mirror>
</mirrors></settings>)"},
              {"home/.m2/settings.xml", R"(<settings>
<mirrors><mirror><id>all</id><url> ${env.URL} </url><mirrorOf>*, !own,!plain</mirrorOf></mirror></mirrors>
<servers>
  <server><id>all</id><username>me</username><password>${env.PASS}&amp;</password></server>
  <server><id>plain</id><username>me</username><password>{s3cret=}</password></server>
  <server><id>own</id><configuration><httpHeaders>
    <property><name>Authorization</name><value>Bearer s3cret</value></property>
  </httpHeaders></configuration></server>
</servers>
<profiles>
  <profile><id>on</id><repositories>
    <repository><id>central</id><url>http://central</url></repository>
    <repository><id>own</id><url>https://own.test</url><releases><enabled>false</enabled></releases></repository>
  </repositories></profile>
  <profile><activation><activeByDefault>true</activeByDefault></activation><pluginRepositories>
    <pluginRepository><id>plain</id><url>http://plain.test</url></pluginRepository>
  </pluginRepositories></profile>
  <profile><id>off</id><repositories><repository><id>x</id><url>https://off.test</url></repository></repositories></profile>
</profiles>
<activeProfiles><activeProfile>on</activeProfile></activeProfiles>
</settings>)"}},
             {{"URL", "https://all.test/m2"}, {"PASS", "s3cret"}}) ==
        Logins{{"https://all.test/m2/", "me:s3cret&"},
               {"https://own.test/", "Bearer s3cret"},
               {"http://plain.test/", ""}});
  REQUIRE(found.warnings.size() == 1);
  CHECK(contains(found.warnings[0], "encrypted"));
  const auto settings = written(".m2/settings.xml");
  for (const char* part :
       {"<mirrorOf>*,!own,!plain<", "<mirrorOf>plain<", "<url>http://central<", "<enabled>false<"}) {
    CHECK(contains(settings, part));
  }
  CHECK_FALSE(contains(settings, "off.test"));
  CHECK(written(".gradle/init.d/sandbox-mcp-mirrors.gradle")
            .starts_with("def mirrors = [[url: 'https://all.test/m2', of: ['*', '!own', '!plain']]]\n"));
}

TEST_CASE_METHOD(MirrorsFixture, "mirrors: Bundler's logins go to its mirrors and to the sources of gem") {
  CHECK(read({{"home/.bundle/config", R"(BUNDLE_MIRROR__ALL: "https://hidden.test"
BUNDLE_MIRROR__HTTPS://PUBLIC__TEST/: "https://a.test/gems"
BUNDLE_MIRROR__HTTPS://PUBLIC__TEST/__FALLBACK_TIMEOUT: "3"
BUNDLE_MIRROR__HTTPS://ME:S3CRET@OWN__TEST/: "https://refused.test"
BUNDLE_HTTPS://A__TEST/GEMS/: "url:s3cret"
BUNDLE_A__TEST: "host:s3cret"
)"},
              {"home/.gemrc", ":sources:\n- https://a.test/more"}},
             {{"BUNDLE_MIRROR__ALL", "https://my-gems.test"}, {"BUNDLE_MY___GEMS__TEST", "me:s3cret%21"}}) ==
        Logins{{"https://my-gems.test/", "me:s3cret!"},
               {"https://a.test/gems/", "url:s3cret"},
               {"https://a.test/more/", "host:s3cret"}});
  CHECK(found.variables == Strings{"BUNDLE_MIRROR__ALL=https://my-gems.test"});
  CHECK(found.warnings.size() == 1);
  CHECK(written(".bundle/config") == R"(BUNDLE_MIRROR__HTTPS://PUBLIC__TEST/: "https://a.test/gems")");
  CHECK(written(".gemrc") == ":sources:\n- \"https://a.test/more\"");
}

}  // namespace sandbox::testing

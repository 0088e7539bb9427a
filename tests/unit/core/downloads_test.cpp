#include "core/policy/downloads.hpp"

#include "core/policy/admission.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

struct DownloadRules {
  /// Those of five kinds of host that it reaches.
  std::string reached() const {
    std::string kinds;
    for (const std::string kind : {"mirror", "learned", "named", "operator", "other"}) {
      if (!why_unreachable({kind + ".test", 443}, rules, settings)) kinds += kind + " ";
    }
    return kinds;
  }

  Settings settings;
  NetworkRules rules{.mode = NetworkMode::downloads,
                     .allowed_hosts = {"named.test"},
                     .learned_hosts = {"learned.test"},
                     .registries = {{.place = {"mirror.test", 443}}}};
};

}  // namespace

TEST_CASE_METHOD(DownloadRules, "the access decides which hosts a sandbox downloads from") {
  CHECK(reached() == "mirror learned named ");
  CHECK(why_unreachable({"mirror.test", 8443}, rules, settings) == kNoRegistry);
  rules.access = Access::offline;
  CHECK(reached().empty());
  rules.access = Access::open;
  CHECK(reached() == "mirror learned named operator other ");
  rules.has_private_files = true;
  CHECK(reached() == "mirror learned named ");
  rules.access = Access::package_manager;
  CHECK(reached() == "mirror learned named operator other ");
  rules.mode = NetworkMode::allowlist;
  CHECK(reached() == "named ");
  rules.mode = NetworkMode::restricted;
  CHECK(reached() == "mirror learned named operator other ");
  rules.mode = NetworkMode::none;
  CHECK(reached().empty());
}

TEST_CASE_METHOD(DownloadRules, "the operator's settings bound every download") {
  settings.allowed_network_modes = {NetworkMode::downloads};
  CHECK(reached() == "mirror learned ");
  rules.access = Access::package_manager;
  settings.allowed_hosts = {"operator.test", "learned.test"};
  CHECK(reached() == "learned operator ");
  CHECK(why_not_redirected({{"learned.test", 443}}, {{"other.test", 443}}, settings) == kOutOfBounds);
  CHECK_FALSE(why_not_redirected({{"learned.test", 443}}, {{"operator.test", 443}}, settings));
  CHECK(why_not_redirected({{"learned.test", 443}}, {{"operator.test", 80}, false}, settings));
  settings.allowed_network_modes = {NetworkMode::none, NetworkMode::allowlist};
  CHECK(reached().empty());
}

TEST_CASE_METHOD(DownloadRules, "only a package manager may ask a Go module proxy") {
  for (const auto* target : {"/a.test/b/@v/list", "/go/a.test/%40v/v1.0.0.zip", "/a.test%2F@latest?x",
                             "/sumdb/sum.test/lookup/a.test@v1.0.0"}) {
    CAPTURE(target);
    rules.access = Access::open;
    CHECK(why_not_relayed(target, rules));
    rules.access = Access::package_manager;
    CHECK_FALSE(why_not_relayed(target, rules));
  }
  rules.access = Access::registries;
  for (const auto* target : {"/simple/lookup/", "/lookup/-/lookup-1.0.0.tgz", "/@vue%2fshared"})
    CHECK_FALSE(why_not_relayed(target, rules));
}

TEST_CASE("a download is a GET or HEAD with no body, or a git fetch") {
  CHECK_FALSE(why_no_download("GET", "/a", false));
  CHECK_FALSE(why_no_download("HEAD", "/a", false));
  CHECK_FALSE(why_no_download("POST", "/a.git/git-upload-pack", true));
  CHECK(why_no_download("GET", "/a", true));
  CHECK(why_no_download("PUT", "/a.git/git-upload-pack", true));
  for (const auto* target : {"/a", "/a.git/git-receive-pack", "/a?/git-upload-pack", "/a;/git-upload-pack"})
    CHECK(why_no_download("POST", target, false));
}

TEST_CASE("only one version's file of a package is immutable") {
  for (const auto* target :
       {"/@a/b/-/b-1.2.3-rc.1.tgz", "/p/a_b-2.0-py3-none-any.whl", "/p/a-2.0-py3-none-any.whl.metadata",
        "/p/a-2.0.tar.gz", "/crates/a/1.0.2/download", "/a/a-1.0.2.crate", "/gems/a-1.0.gem",
        "/org/a/4.13/a-4.13.jar", "/org/a/7/a-7.pom", "/a.test/@v/v1.2.3.zip", "/pool/a_1%3a2-1_amd64.deb"}) {
    CAPTURE(target);
    CHECK(is_immutable(target));
  }
  for (const auto* target :
       {"/a", "/simple/a/", "/a-1.0.tgz?b=c-1.0.tgz", "/org/a/maven-metadata.xml", "/index.tar.gz",
        "/org/a/1.0-SNAPSHOT/a-1.0-20300101.1-1.jar", "/latest/a-1.0.tar.gz", "/a.test/@v/list",
        "/a.test/@v/v1.2.info", "/a.test/@v/main.info", "/dists/a/Packages.gz",
        "/a/archive/release-1.2.tar.gz"}) {
    CAPTURE(target);
    CHECK_FALSE(is_immutable(target));
  }
}

TEST_CASE("a login goes to its own origin, by the longest prefix") {
  const Destination place{"mirror.test", 443};
  const std::vector<PackageRegistry> registries{{place, true, "/npm/", "all"},
                                                {place, true, "/npm/team/", "team"},
                                                {place, true, "/py/simple/", "python"}};
  const std::map<std::string, std::string> logins{{"https://mirror.test/npm/a", "all"},
                                                  {"https://mirror.test/npm/team", "team"},
                                                  {"https://mirror.test/npm/teams", "all"},
                                                  {"https://mirror.test/py/files/a-1.0.tar.gz", "python"},
                                                  {"https://mirror.test/py/admin", ""},
                                                  {"https://mirror.test/py/admin;a-1.0.tgz", ""},
                                                  {"https://mirror.test/npm/-/./npm/v1/tokens", ""},
                                                  {"https://mirror.test/npm/%2e%2e/admin", ""},
                                                  {"https://mirror.test/npm/-/npm/v1/tokens", ""},
                                                  {"https://mirror.test:8443/npm/a", ""},
                                                  {"http://mirror.test:443/npm/a", ""},
                                                  {"https://a.mirror.test/npm/a", ""}};
  for (const auto& [url, login] : logins) {
    CAPTURE(url);
    CHECK(authorization_for(parse_resource(url).value(), registries) == login);
  }
}

TEST_CASE("a redirect is read as a browser would, and keeps its escapes") {
  const auto base = parse_resource("https://a.test/b/c?d/e");
  const std::map<std::string, std::string> urls{{"HTTP://B.test:80", "http://b.test/"},
                                                {"//b.test:8443/x", "https://b.test:8443/x"},
                                                {"/x y?s=%2f+#part", "https://a.test/x%20y?s=%2f+"},
                                                {"x", "https://a.test/b/x"},
                                                {"?x", "https://a.test/b/c?x"}};
  for (const auto& [location, url] : urls) CHECK(parse_resource(location, base).value().url() == url);
  for (const auto* location : {"ftp://b.test/", "https://me@b.test/", "file:/a"})
    CHECK_FALSE(parse_resource(location, base));
}

TEST_CASE("a network changes under the rules of a creation") {
  Settings settings;
  const auto changing = [&](NetworkMode from, const std::optional<std::string>& mode, const Strings& hosts) {
    return plan_network({.base_image = "debian", .network_mode = from}, mode, hosts, settings);
  };
  CHECK(changing(NetworkMode::none, {}, {"A.test"}).allowed_hosts == Strings{"a.test"});
  CHECK(changing(NetworkMode::none, {}, {"a.test"}).network_mode == NetworkMode::allowlist);
  CHECK(changing(NetworkMode::downloads, {}, {"a.test"}).network_mode == NetworkMode::downloads);
  CHECK(code_of([&] { changing(NetworkMode::enabled, "none", {}); }) == "UNSUPPORTED");
  CHECK(code_of([&] { changing(NetworkMode::none, "none", {"a.test"}); }) == "INVALID_ARGUMENT");
  settings.allowed_network_modes = {NetworkMode::none, NetworkMode::downloads};
  CHECK(changing(NetworkMode::none, "downloads", {}).allowed_hosts.empty());
  CHECK(code_of([&] { changing(NetworkMode::none, "downloads", {"a.test"}); }) == "POLICY_VIOLATION");
}

}  // namespace sandbox::testing

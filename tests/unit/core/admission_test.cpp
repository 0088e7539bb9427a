#include "core/policy/admission.hpp"

#include "core/policy/environment.hpp"
#include "core/policy/inheritance.hpp"
#include "tests/support/catch.hpp"

namespace sandbox {
namespace {

std::int64_t timeout_of(JobKind kind, const ExperimentWish& wish, const Settings& settings = {}) {
  return plan_job({.command = "true"}, kind, plan_experiment(wish, settings).experiment, settings)
      .timeout_seconds;
}

TEST_CASE("admission: a test run gets the longest time, unless someone chose one") {
  CHECK(timeout_of(JobKind::test, {}) == 1800);
  CHECK(timeout_of(JobKind::command, {}) == 120);
  CHECK(timeout_of(JobKind::test, {.timeout = 120}) == 120);
  CHECK(timeout_of(JobKind::test, {}, {.has_chosen_timeout = true}) == 120);
}

TEST_CASE("admission: the path of certificates is no credential, but a certificate or a key's path is") {
  for (const char* name :
       {"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "AWS_CA_BUNDLE"}) {
    CAPTURE(name);
    CHECK_FALSE(is_credential(name, "/etc/ssl/Our Firm/ca.pem"));
    CHECK_FALSE(is_credential(name, "certs/ca.crt"));
    CHECK(is_credential(name, "-----BEGIN CERTIFICATE-----\nMIIB"));
    CHECK(is_credential(name, "MIIBszCCAVmgAwIBAgIU"));
  }
  CHECK(is_credential("CERT_PASSWORD", "/x"));
  CHECK(is_credential("SSH_CERT", "/home/me/.ssh/id.pem"));
}

TEST_CASE("admission: what was made from an image that is now retired stays usable") {
  const Experiment old{.base_image = "openjdk:17",
                       .limits = Settings().default_limits,
                       .workspace_path = "/workspace",
                       .sandbox = Sandbox{}};
  CHECK_NOTHROW(check_allowed(old, {}));
  CHECK_NOTHROW(plan_fork({.source = old}, "again", {}, {}));
  CHECK_THROWS(check_allowed(old, {.allowed_image_prefixes = {"node"}}));
  CHECK_THROWS(plan_experiment({.base_image = "openjdk:17"}, {}));
}

}  // namespace
}  // namespace sandbox

#include "tests/support/mcp_fixture.hpp"

namespace sandbox::testing {
namespace {

struct ImagePolicyFixture : McpFixture {
  Json details_of_refused(const std::string& image) {
    CAPTURE(image);
    const auto error = refusal("create_experiment", {{"base_image", image}});
    CHECK(error.code == "INVALID_IMAGE");
    return error.details;
  }
  void check_admitted(const std::string& image) {
    check_fields(call("create_experiment", {{"base_image", image}}),
                 {{"status", "READY"}, {"base_image", image}});
  }
};

TEST_CASE_METHOD(ImagePolicyFixture,
                 "image policy: a prefix admits its name with any tag, and no longer name") {
  const Strings prefixes{"sandbox-test/busybox", "sandbox-test/non", "sandbox"};
  configure({{"SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES", join(prefixes, ",")}});
  for (const char* image : {"sandbox-test/nonroot", "sandbox-test/empty"}) {
    check_fields(details_of_refused(image), {{"image", image}, {"allowed_prefixes", prefixes}});
  }
  CHECK(backend.objects.empty());
  check_admitted("sandbox-test/busybox:latest");
}

TEST_CASE_METHOD(ImagePolicyFixture, "image policy: an allowed name on another registry is not allowed") {
  configure({{"SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES", "sandbox-test,127.0.0.1"}});
  check_fields(details_of_refused("127.0.0.1:5000/sandbox-test/busybox"),
               {{"allowed_prefixes", Strings{"sandbox-test", "127.0.0.1"}}});
}

TEST_CASE_METHOD(ImagePolicyFixture,
                 "image policy: ALLOW_ANY_IMAGE lifts the list, but a name must be well formed") {
  configure({{"SANDBOX_MCP_ALLOWED_IMAGE_PREFIXES", "other"}, {"SANDBOX_MCP_ALLOW_ANY_IMAGE", "true"}});
  for (const std::string suffix : {" x", ":", ":a:b", "@sha256:abc", "/../empty", "?x=1"}) {
    check_fields(details_of_refused("127.0.0.1:5000/name" + suffix), {{"reason", "malformed"}});
  }
  check_fields(details_of_refused(""), {{"reason", "empty"}});
  check_fields(call("list_experiments"), {{"result", Json::array()}});
  check_admitted("sandbox-test/empty");
}

}  // namespace
}  // namespace sandbox::testing

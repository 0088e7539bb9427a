#include "app/settings/cluster_variables.hpp"

#include <re2/re2.h>

namespace sandbox::app {
namespace {

constexpr const char* kLabel = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

void check_form(Variables& variables, const std::string& name, const std::string& pattern, const char* rule) {
  const auto value = variables.text(name);
  if (value && !RE2::FullMatch(*value, pattern)) throw variables.invalid(name, rule);
}

}  // namespace

void read_cluster(Variables& variables, Variables& shared, Settings& settings) {
  auto& cluster = settings.cluster;
  variables.read("KUBERNETES_CONTEXT", cluster.context);
  variables.read("KUBERNETES_REQUEST_PERCENT", cluster.request_percent, 1, 100);
  for (const char* name : {"KUBERNETES_SANDBOX_NAMESPACE", "KUBERNETES_SANDBOX_CONTAINER_NAME"}) {
    check_form(shared, name, kLabel, "up to 63 lower-case letters, digits and inner dashes");
  }
  check_form(shared, "KUBERNETES_SANDBOX_LABEL_PREFIX", std::string(kLabel) + "(\\." + kLabel + ")*",
             "a domain name in lower case");
  shared.read("KUBERNETES_SANDBOX_NAMESPACE", cluster.name_space);
  shared.read("KUBERNETES_SANDBOX_CONTAINER_NAME", cluster.container_name);
  shared.read("KUBERNETES_SANDBOX_LABEL_PREFIX", cluster.label_prefix);
}

void fit_to_cluster(Variables& variables, Variables& shared, Settings& settings) {
  // A pod that stops loses its files, so it runs until it expires. A live server gets there first, and saves
  // its patch.
  const std::chrono::milliseconds head_start = std::chrono::minutes(30);
  settings.idle_limit = settings.expire_after + std::min(settings.expire_after, head_start);
  if (variables.text("IDLE_MINUTES")) {
    variables.warn("variable_has_no_effect",
                   {{"name", variables.spelling("IDLE_MINUTES")},
                    {"hint", "A pod runs until SANDBOX_MCP_EXPIRE_DAYS have passed"}});
  }
  settings.runs.builds_image = false;
  if (settings.runs.network_name != "bridge") {
    throw shared.invalid("SANDBOX_NETWORK_MODE", "none or bridge, since Kubernetes has no named networks");
  }
}

}  // namespace sandbox::app

#include "app/settings/cluster_variables.hpp"

#include <re2/re2.h>

namespace sandbox::app {

void read_cluster(Variables& variables, Variables& shared, Settings& settings) {
  const auto read_name = [&](const char* name, auto& target, const std::string& form, const char* rule) {
    const auto value = shared.text(name);
    if (value && !RE2::FullMatch(*value, form)) throw shared.invalid(name, rule);
    shared.read(name, target);
  };
  const std::string label = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
  const char* label_rule = "up to 63 lower-case letters, digits and inner dashes";
  auto& cluster = settings.cluster;
  variables.read("KUBERNETES_CONTEXT", cluster.context);
  variables.read("KUBERNETES_REQUEST_PERCENT", cluster.request_percent, 1, 100);
  read_name("KUBERNETES_SANDBOX_NAMESPACE", cluster.name_space, label, label_rule);
  read_name("KUBERNETES_SANDBOX_CONTAINER_NAME", cluster.container_name, label, label_rule);
  read_name("KUBERNETES_SANDBOX_LABEL_PREFIX", cluster.label_prefix, label + "(\\." + label + ")*",
            "a domain name in lower case");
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

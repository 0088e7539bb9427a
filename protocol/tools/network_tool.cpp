#include "protocol/tools/all.hpp"

namespace sandbox::protocol {

std::vector<Tool> network_tools(const Settings& /*settings*/) {
  using actors::NetworkSet;
  using actors::SetNetwork;
  return {Declare<SetNetwork>(
              {"set_network", "Change the network", Effect::runs,
               "Change a live sandbox's network, as to install a package and then go offline again. "
               "Connections that are no longer allowed close."})
              .experiment_id()
              .optional("network_mode", &SetNetwork::network_mode, "As in create_experiment.",
                        {.choices = {"none", "downloads", "allowlist"}})
              .optional("allowed_hosts", &SetNetwork::allowed_hosts, "Replaces the list.",
                        {.max = 200, .max_bytes = 300})
              .returns(Object<NetworkSet>()
                           .field("experiment_id", &NetworkSet::experiment_id)
                           .field("network_mode", &NetworkSet::network_mode)
                           .field("allowed_hosts", &NetworkSet::allowed_hosts)
                           .field("registries", &NetworkSet::registries)
                           .field("warnings", &NetworkSet::warnings))};
}

}  // namespace sandbox::protocol

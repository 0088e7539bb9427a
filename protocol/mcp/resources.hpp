#pragma once

#include "protocol/tools/tool.hpp"

namespace sandbox::protocol {

struct Resource {
  /// A template if it holds a `{variable}`, of which there is at most one.
  std::string uri;
  std::string name;
  std::string description;
  /// Gives `receiver` the body, or null if `variable` names nothing. A string is sent as it is.
  std::function<void(actors::Service&, const std::string& variable, Caller, JsonReceiver)> read;
  /// What its changes follow, if it can be subscribed to.
  std::optional<actors::Subject::Kind> subject;
  std::string mime_type = "application/json";

  bool is_template() const { return uri.find('{') != std::string::npos; }
  /// The variable's value, empty if there is none; nothing if `wanted` is another resource.
  std::optional<std::string> match(std::string_view wanted) const;
};

std::vector<Resource> all_resources(const Settings& settings);

}  // namespace sandbox::protocol

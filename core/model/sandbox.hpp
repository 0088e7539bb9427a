#pragma once

#include <string>

namespace sandbox {

/// What the engine made for an experiment.
struct Sandbox {
  std::string container_id;
  /// Where the engine was reached.
  std::string engine;
  std::string image_id;
  std::string network;
  /// Who commands run as; empty for root.
  std::string user;
  /// These two only where the experiment has an identifier.
  std::string name;
  std::string policy_fingerprint;
};

}  // namespace sandbox

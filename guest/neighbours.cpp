#include "guest/neighbours.hpp"

#include <fcntl.h>

#include "guest/bridge.hpp"
#include "guest/system.hpp"

namespace sandbox::guest {
namespace {

bool& beside_sandbox() {
  static bool is_beside = false;
  return is_beside;
}

}  // namespace

bool is_beside_sandbox() { return beside_sandbox(); }
void note_beside_sandbox() { beside_sandbox() = true; }

void Neighbours::meet(const wire::Neighbours& all) {
  constexpr const char* kHosts = "/etc/hosts";
  const auto known = read_small_file(kHosts);
  std::string lines;
  for (const auto& name : all.host_names) {
    host_names_.insert(name);
    if (const auto line = "\n127.0.0.1\t" + name + "\n"; known.find(line) == std::string::npos) lines += line;
  }
  const Descriptor file(::open(kHosts, O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644));
  if (!lines.empty() && !(file && write_all(file.get(), lines))) refuse_with_errno("cannot write /etc/hosts");
  for (const auto& bridge : all.bridges) {
    if (bridged_.contains(bridge.from)) continue;
    open_bridge(bridge);
    bridged_.insert(bridge.from);
  }
}

}  // namespace sandbox::guest

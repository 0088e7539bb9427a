#include "backends/kubernetes/delivery.hpp"

#include <fmt/format.h>

#include "backends/kubernetes/pod_exec.hpp"
#include "core/base/paths.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::kubernetes {
namespace {

/// Up to the end of an ELF header's machine.
constexpr std::size_t kHeaderBytes = 20;
constexpr int kElfAmd64 = 62;
constexpr int kElfArm64 = 183;

/// A program's own header tells the architecture, for which the API would need the right to read nodes. A
/// kubelet makes every folder writable for all.
constexpr const char* kReceive = R"sh(set -e
head -c "$3" /proc/self/exe
read -r size
chmod 755 "$1"
[ ! -d "$2" ] || chmod 700 "$2"
[ ! -d /tmp ] || chmod 1777 /tmp
[ ! -d /dev/shm ] || chmod 1777 /dev/shm || :
head -c "$size" >"$0.$$"
chmod 755 "$0.$$"
[ "$("$0.$$" size)" = "$size" ]
mv -f "$0.$$" "$0")sh";

std::string architecture_in(std::string_view header) {
  const auto machine = static_cast<unsigned char>(header.at(18)) | static_cast<unsigned char>(header.at(19))
                                                                       << 8U;
  if (machine == kElfAmd64) return "amd64";
  return machine == kElfArm64 ? "arm64" : fmt::format("ELF machine {}", machine);
}

}  // namespace

void deliver_guest(Cluster& cluster, const Place& place) {
  PodCommand command(cluster, place,
                     {"sh", "-c", kReceive, kGuestPath, std::string(parent_of(kGuestPath)),
                      wire::kPrivateFolder, std::to_string(kHeaderBytes)},
                     "take the guest, for which its image needs sh, sleep, head, chmod and mv");
  std::string header;
  while (header.size() < kHeaderBytes) {
    const auto more = command.read();
    if (!more) command.finish();
    header += more.value_or(std::string(kHeaderBytes, 0));
  }
  const auto guest = guest_for(cluster.guests(), "linux", architecture_in(header));
  command.write(fmt::format("{}\n", guest.bytes.size()));
  command.write(guest.bytes);
  command.finish();
}

}  // namespace sandbox::kubernetes

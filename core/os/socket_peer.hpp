#pragma once

namespace sandbox {

/// Whether a process of this program's own user holds the other end of a TCP connection on this machine.
/// False if the kernel cannot tell, as when that end has been closed.
bool is_peer_own_user(int socket);

}  // namespace sandbox

#pragma once

// A sandbox with no daemon has a *keeper*: the guest's program, started outside the sandbox as
//   keep FOLDER MEMORY_BYTES MOST_TASKS CGROUP PROGRAM ARGUMENT...
// Its input is the socket that the guest is to listen on, and its output is the folder's lock, which it holds
// until the sandbox has stopped. With an empty CGROUP it enforces the limits itself.
namespace sandbox::keeper {

/// In FOLDER. Any byte in this pipe has the sandbox killed.
inline constexpr const char* kStopPipe = "stop";
/// In FOLDER, once the sandbox has stopped: a clause that says why.
inline constexpr const char* kCauseFile = "cause";
/// In FOLDER. It counts kills as a cgroup's `memory.events` does, and the sandbox has it at `kKillsPath`.
inline constexpr const char* kKillsFile = "kills";
inline constexpr const char* kKillsPath = "/.sandbox-mcp/kills";

/// PROGRAM gets these, for bubblewrap's `--info-fd` and `--block-fd`.
inline constexpr int kInfoDescriptor = 3;
inline constexpr int kBlockDescriptor = 4;

}  // namespace sandbox::keeper

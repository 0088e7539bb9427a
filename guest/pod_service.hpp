#pragma once

#include <chrono>

// What a service needs in a pod, where nobody can inspect an image, commit a container or start one again.
namespace sandbox::guest {

/// Serves as process 1 of a service's container, anew for each start of the sandbox, until that stays away.
/// A container that the cluster has started again has lost the service's files, and serves nothing.
void run_pod_service(std::chrono::milliseconds patience);

/// Makes `wire::kGatePath`.
void make_gate();

/// Prints this user as `uid:gid`, the working folder, and the words of process 1. A zero byte ends each.
void describe_entrypoint();

}  // namespace sandbox::guest

#pragma once

#include "core/backend/backend.hpp"
#include "core/backend/confinement.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::kubernetes {

inline constexpr BackendTraits kTraits{
    .restart_keeps_all_files = false,
    .has_named_networks = false,
    .may_choose_runtime = true,
    .why_no_process_limit =
        "Kubernetes has no limit for one pod. Set podPidsLimit in each kubelet's configuration, or a fork "
        "bomb reaches the node.",
    .proof_of_no_network = "Its NetworkPolicy stopped a connection to a second pod."};

/// One pod for each sandbox. Touches no cluster until it is used. It labels what it makes with `instance`.
std::unique_ptr<Backend> make_backend(const Settings& settings, std::string instance, GuestPrograms guests,
                                      net::IoThread& io);

}  // namespace sandbox::kubernetes

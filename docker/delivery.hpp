#pragma once

#include "docker/archive.hpp"
#include "docker/engine.hpp"

// Puts files and the guest into a container that is not running, starts it, and reaches that guest.
namespace sandbox::docker {

/// A request that lacks only its tar archive, which is to keep its owners.
net::HttpRequest upload_request(const Engine& engine, const std::string& container_id,
                                std::string_view folder);

/// An entry that is no folder replaces a folder, with all that is in it.
void upload(Engine& engine, const std::string& container_id, const std::vector<ArchiveEntry>& entries,
            const std::string& action);

/// What becomes of the `/tmp` that a container has.
enum class Tmp { leave, open_to_all, empty };

/// For the first start of a sandbox from this image.
Tmp first_tmp(const SandboxRef& ref, const Json& image, const Settings& settings);

/// Puts the guest at `kGuestPath`.
void deliver_guest(Engine& engine, const SandboxRef& ref, Tmp tmp = Tmp::leave);
void start_container(Engine& engine, const SandboxRef& ref);
std::shared_ptr<net::Duplex> start_relay(Engine& engine, const SandboxRef& ref);
std::shared_ptr<Guest> open_channel(Engine& engine, const SandboxRef& ref,
                                    const Environment& environment = {});

}  // namespace sandbox::docker

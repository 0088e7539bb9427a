#pragma once

#include "docker/engine.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::docker {

/// `made` lacks only its guest, which stands by at the far end of `channel`.
std::shared_ptr<Spare> make_spare(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel);

}  // namespace sandbox::docker

#pragma once

#include "docker/engine.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::docker {

/// `made` lacks only its guest, which stands by at the far end of `channel`.
std::shared_ptr<Spare> make_spare(Engine& engine, NewSandbox made, std::shared_ptr<net::Channel> channel);

/// As `SharesImages::pass_own_files`.
std::int64_t fill_spares(const OwnFiles& files, const std::vector<std::shared_ptr<Spare>>& spares);

}  // namespace sandbox::docker

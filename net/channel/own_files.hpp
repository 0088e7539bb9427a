#pragma once

#include "core/backend/guest.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

/// As `Guest::read_own_files`.
OwnFiles download_own_files(std::shared_ptr<Channel> channel, const OwnFilesWish& wish);

/// To guests that are held, all at once. Gives the bytes that each took.
std::int64_t upload_own_files(const OwnFiles& files, const std::vector<std::shared_ptr<Channel>>& channels);

}  // namespace sandbox::net

#pragma once

#include "core/backend/guest.hpp"
#include "net/channel/channel.hpp"

namespace sandbox::net {

/// As `Guest::unpack`.
void upload_tree(std::shared_ptr<Channel> channel, Guest::IfWritten if_written,
                 const std::function<void(TreeSink&)>& produce);

/// As `Spare::stock`.
void upload_stock(std::shared_ptr<Channel> channel, const std::string& folder, const std::string& name,
                  const ByteSource& source);

}  // namespace sandbox::net

#pragma once

#include <memory>

#include "guest/messages.hpp"
#include "guest/stream.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

std::unique_ptr<Stream> start_write(const Workspace& workspace, const wire::Write& request);
std::unique_ptr<Stream> start_unpack(const Workspace& workspace);

}  // namespace sandbox::guest

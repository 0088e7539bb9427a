#pragma once

#include "core/backend/backend.hpp"

namespace sandbox::host {

/// `own` has the sandboxes whose image is `kHostImage`, and `engine` all others.
std::unique_ptr<Backend> beside_engine(std::unique_ptr<Backend> own, std::unique_ptr<Backend> engine);

}  // namespace sandbox::host

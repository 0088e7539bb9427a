#pragma once

#include "core/model/host.hpp"

namespace sandbox::project {

/// Shares the crates that Cargo has downloaded and compiled into `target`. The sandbox gets no record of the
/// project's own, so it builds those itself, and never takes the machine's later builds for its own. Empty if
/// this is no folder of Cargo's in a known layout.
std::vector<LentFolder> lend_compiled_crates(const LentFolder& target);

}  // namespace sandbox::project

#pragma once

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// A warning, if failed tests name programs that most developers have and the sandbox lacks. Such a test
/// often fails without saying that it found none.
std::optional<std::string> warn_of_missing_programs(const Job& run, const TestSummary& summary, Guest& guest);

}  // namespace sandbox::project

#pragma once

#include "core/backend/guest.hpp"

namespace sandbox::project {

/// Passes on, one at a time, the JUnit reports under `folder` that were written from `since_ns` on.
/// It gives up quietly on a huge tree, since reports only add to what the output said.
void read_test_reports(const std::string& folder, std::int64_t since_ns, Guest& guest,
                       const ByteSink& report);

}  // namespace sandbox::project

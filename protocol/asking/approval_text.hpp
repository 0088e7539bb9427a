#pragma once

#include "core/model/merge.hpp"

namespace sandbox::protocol {

inline constexpr const char* kApprovalLabel = "Apply these changes";

/// What a person reads before an apply. Clients show it as plain text or as Markdown, and it suits both.
std::string approval_text(const ApplyOutcome& plan, const std::string& diff_command, bool is_asked_again);

}  // namespace sandbox::protocol

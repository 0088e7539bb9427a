#pragma once

#include "core/model/apply_record.hpp"
#include "core/model/contents.hpp"
#include "core/model/settings.hpp"
#include "project/merge/apply_choice.hpp"

// What an apply or an undo would do to the host as it is now. Nothing here writes to the host.
namespace sandbox::project {

struct ApplyPlan {
  /// CONFLICT or NEEDS_APPROVAL.
  ApplyOutcome outcome;
  ApplyRecord record;
};

ApplyPlan plan_apply(const ApplyWish& wish, Contents& contents, const Settings& settings);

ApplyPlan plan_undo(const ApplyRecord& applied, Contents& contents, const Settings& settings);

}  // namespace sandbox::project

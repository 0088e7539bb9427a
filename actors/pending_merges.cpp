#include "actors/queries.hpp"
#include "actors/sandbox_tasks.hpp"

namespace sandbox::actors {

static Error not_built() { return {ErrorCode::unsupported, "This version cannot do that."}; }

void perform(Actor&, const Visit&, const SyncProject&, const Reply<SyncOutcome>&) { throw not_built(); }
void perform(Actor&, const Visit&, const ApplyChanges&, const Reply<ApplyOutcome>&) { throw not_built(); }
void perform(Actor&, const UndoApply&, const ReplyTo<UndoApply>&) { throw not_built(); }
void perform(Actor&, const SettleApplies&, const ReplyTo<SettleApplies>&) { throw not_built(); }

}  // namespace sandbox::actors

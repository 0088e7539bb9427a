#include "actors/queries.hpp"
#include "actors/sandbox_tasks.hpp"

namespace sandbox::actors {

static Error not_built() { return {ErrorCode::unsupported, "This version cannot do that."}; }

void perform(Actor&, const Visit&, const EditFile&, const Reply<Edited>&) { throw not_built(); }

void perform(Actor&, const ListReports&, const ReplyTo<ListReports>&) { throw not_built(); }
void perform(Actor&, const Prune&, const ReplyTo<Prune>&) { throw not_built(); }

}  // namespace sandbox::actors

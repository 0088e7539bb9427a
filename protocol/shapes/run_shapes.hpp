#pragma once

#include "core/model/run.hpp"
#include "protocol/shapes/shape.hpp"

// Runs in JSON, as mcp-sandboxd's clients read them. Fields may be added, and never taken away.
namespace sandbox::protocol {

const Shape<Run>& run_shape();
inline Json run_json(const Run& run) { return run_shape().render(run); }

/// Without commands and artifacts.
Object<Run> run_summary_shape();

Json event_json(const RunEvents& batch, const RunEvent& event);

/// Cuts the list of artifacts and the longest outputs until a client will take the run in one message.
Run fit_for_message(Run run);

}  // namespace sandbox::protocol

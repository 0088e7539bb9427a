#pragma once

#include "core/model/merge.hpp"
#include "protocol/shapes/shape.hpp"

// What an apply, an undo or a sync comes to. Fields may be added, and never taken away.
namespace sandbox::protocol {

Object<Conflict> conflict_shape();
Object<TouchedFile> touched_file_shape();
/// With every list whole.
Object<ShownCommit> commit_shape();
Object<ApplyOutcome> apply_shape();

}  // namespace sandbox::protocol

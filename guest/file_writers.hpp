#pragma once

#include <memory>

#include "guest/edit_ledger.hpp"
#include "guest/shared/messages.hpp"
#include "guest/stream.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

std::unique_ptr<Stream> start_write(const Workspace& workspace, EditLedger& edits,
                                    const wire::Write& request);
std::unique_ptr<Stream> start_unpack(const Workspace& workspace, EditLedger& edits);

}  // namespace sandbox::guest

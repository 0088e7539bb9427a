#pragma once

#include <map>
#include <memory>

#include "guest/edit_ledger.hpp"
#include "guest/quiet_folders.hpp"
#include "guest/shared/messages.hpp"
#include "guest/stream.hpp"
#include "guest/workspace.hpp"

namespace sandbox::guest {

struct ListExtras {
  bool is_dated = false;
  /// One for each folder, or none.
  std::vector<std::uint64_t> fingerprints;
  const TrueTimes* times = nullptr;
  /// Only if it is up to date.
  const QuietFolders* quiet = nullptr;
  bool heeds_mappings = true;
};

std::unique_ptr<Stream> start_list(const Workspace& workspace, wire::List request, ListExtras extras = {});
std::unique_ptr<Stream> start_read(const Workspace& workspace, EditLedger& edits, const wire::Read& request);
std::unique_ptr<Stream> stream_file(Descriptor file);

std::unique_ptr<Stream> start_write(const Workspace& workspace, EditLedger& edits, const std::string& path);

/// Files that were sent ahead, by their names.
using Stock = std::map<std::string, Descriptor>;
std::unique_ptr<Stream> start_stocking(Stock& stock, const wire::Stocking& request);

/// With `spares_writes`, it fails at a file that was written to since this call.
std::unique_ptr<Stream> start_unpack(const Workspace& workspace, EditLedger& edits, const Stock& stock,
                                     bool spares_writes);

}  // namespace sandbox::guest

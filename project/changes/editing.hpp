#pragma once

#include "core/backend/guest.hpp"
#include "project/files/edit.hpp"

namespace sandbox::project {

struct EditOutcome {
  std::int64_t replacements = 0;
  std::string diff;
  std::vector<std::string> warnings;
};

/// Refuses to write text back over a file that it was only a lossy reading of.
void write_file(const std::string& path, std::string_view content, const std::string& workspace,
                Guest& guest);

/// Replaces text in a file of the sandbox, and leaves every other byte. If it throws, nothing was written.
EditOutcome edit_file(const std::string& path, const Edit& edit, const std::string& workspace, Guest& guest);

}  // namespace sandbox::project

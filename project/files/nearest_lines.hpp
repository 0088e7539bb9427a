// What an agent needs in order to mend an edit that did not match once. Time is linear and size is bounded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sandbox::project {

/// The numbered lines at and around each of these rising offsets.
std::string show_places(std::string_view text, const std::vector<std::size_t>& places);

/// Whole sentences, around the lines of `text` that are most like `old_text`.
std::string explain_no_match(std::string_view text, std::string_view old_text, std::string_view new_text);

}  // namespace sandbox::project

#pragma once

#include <memory>
#include <string>

#include <re2/re2.h>

namespace sandbox::project {

enum class LineBreaks : char { may_match = 'm', never_match = 'n' };

/// A regular expression over bytes. Compiling takes far longer than matching, so recent ones are kept.
std::shared_ptr<const RE2> compiled_pattern(const std::string& pattern,
                                            LineBreaks line_breaks = LineBreaks::may_match);

}  // namespace sandbox::project

#include "app/cli/diff_text.hpp"

#include <fmt/format.h>

#include "app/cli/console.hpp"
#include "core/base/byte_size.hpp"
#include "core/base/text.hpp"
#include "project/changes/diff.hpp"

namespace sandbox::app::cli {

void print_for_reading(const Change& change, const Contents& contents) {
  if (change.binary) {
    const auto size = format_byte_size(change.after ? change.after->size : change.before.value().size);
    return out().line(out().paint(Style::bold, fmt::format("Binary file {} {} ({})", printable(change.path),
                                                           name_of(change.type()), size)));
  }
  std::string diff;
  project::write_git_diff(
      change, "", contents, [&diff](std::string_view bytes) { diff += bytes; }, project::Audience::reader);
  diff.pop_back();
  std::string shown;
  bool is_in_hunk = false;
  for (const auto line : split(diff, '\n')) {
    is_in_hunk = line.starts_with("@@") || (is_in_hunk && !line.starts_with("diff "));
    const auto style = !is_in_hunk             ? Style::bold
                       : line.starts_with('@') ? Style::cyan
                       : line.starts_with('+') ? Style::green
                       : line.starts_with('-') ? Style::red
                                               : Style::plain;
    shown += out().paint(style, printable(line, "\t")) + '\n';
  }
  out().write(shown);
}

}  // namespace sandbox::app::cli

#include "project/results/test_report/go_output.hpp"

#include "core/base/text.hpp"
#include "project/results/test_report/json_fields.hpp"

namespace sandbox::test_report {
namespace {

constexpr std::string_view kGoAnnouncement = R"({"Action":"sandbox-mcp")";
// Go cuts a test's output into events of 1 KB.
constexpr std::size_t kMaxEventBytes = 65'536;
constexpr std::size_t kMaxHeldOutputBytes = 4'194'304;

}  // namespace

bool GoOutput::may_be_event(std::string_view start) const {
  const auto fits = [&](std::string_view known) {
    return start.starts_with(known) || known.starts_with(start);
  };
  return start.size() < kMaxEventBytes &&
         (fits(kGoAnnouncement) || (is_announced_ && (fits(R"({"Time":)") || fits(R"({"ImportPath":)"))));
}

std::string GoOutput::feed(std::string_view bytes) {
  std::string shown;
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    bytes.remove_prefix(piece.size());
    line_ += piece;
    in_other_line_ = in_other_line_ || !may_be_event(line_);
    const bool is_whole = piece.ends_with('\n');
    if (!is_whole && !in_other_line_) break;
    if (in_other_line_ || !render(line_, shown)) shown += line_;
    line_.clear();
    in_other_line_ = !is_whole;
  }
  return shown;
}

bool GoOutput::render(std::string_view line, std::string& shown) {
  const auto event = parse_to_depth(1, line);
  const auto action = text_field(event, "Action");
  const auto output = text_field(event, "Output");
  const Key key{text_field(event, "Package"), text_field(event, "Test")};
  if (action == "sandbox-mcp") {
    is_announced_ = true;
    is_verbose_ = flag_field(event, "Verbose");
  } else if (is_verbose_) {
    shown += output;
  } else if (key.second.empty()) {
    // A crash or a timeout leaves its tests with no result.
    const bool is_over = action == "fail" || action == "pass" || output.starts_with("FAIL\t");
    for (auto next = held_.lower_bound(key);
         is_over && next != held_.end() && next->first.first == key.first;) {
      shown += release(Key((next++)->first));
    }
    if (output != "PASS\n") shown += output;
  } else if (action == "output") {
    if (!output.starts_with("=== ")) hold(key, output, shown);
  } else if (action == "fail") {
    shown += release(key);
  } else if (action == "pass" || action == "skip") {
    release(key);
  }
  return !action.empty();
}

void GoOutput::hold(const Key& key, std::string_view output, std::string& shown) {
  if (held_bytes_ > kMaxHeldOutputBytes) {
    if (!trim(output).starts_with("--- PASS: ")) shown.append(release(key)).append(output);
    return;
  }
  const auto [entry, is_new] = held_.try_emplace(key);
  held_bytes_ += output.size() + (is_new ? sizeof(*entry) + key.first.size() + key.second.size() : 0);
  // Without -v, the result stands above the log.
  entry->second.insert(trim(output).starts_with("--- FAIL: " + key.second + " (") ? 0 : entry->second.size(),
                       output);
}

std::string GoOutput::release(const Key& key) {
  auto entry = held_.extract(key);
  if (!entry) return "";
  held_bytes_ -=
      entry.mapped().size() + sizeof(decltype(held_)::value_type) + key.first.size() + key.second.size();
  return std::move(entry.mapped());
}

std::string GoOutput::finish() {
  std::string shown;
  while (!held_.empty()) shown += release(Key(held_.begin()->first));
  return shown + std::exchange(line_, {});
}

}  // namespace sandbox::test_report

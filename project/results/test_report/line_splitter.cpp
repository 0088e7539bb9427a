#include "project/results/test_report/line_splitter.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace sandbox::test_report {
namespace {

// Room for a long test name and its message; the rest of a longer line is data that a test printed.
constexpr std::size_t kMaxLineBytes = 4096;

}  // namespace

void LineSplitter::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto length = static_cast<std::size_t>(
        std::ranges::find_if(bytes, [](char byte) { return byte == '\n' || byte == '\r'; }) - bytes.begin());
    incoming_ += bytes.substr(0, std::min(length, kMaxLineBytes - incoming_.size()));
    if (length == bytes.size()) return;
    bytes[length] == '\n' ? end_line() : return_carriage();
    bytes.remove_prefix(length + 1);
  }
}

void LineSplitter::finish() {
  if (!incoming_.empty() || !shown_.empty()) end_line();
}

void LineSplitter::return_carriage() {
  if (incoming_.find('\x1b') != std::string::npos) incoming_ = strip_terminal_codes(incoming_);
  if (!incoming_.empty()) shown_.swap(incoming_);
  incoming_.clear();
}

void LineSplitter::end_line() {
  return_carriage();
  on_line_(shown_);
  shown_.clear();
}

}  // namespace sandbox::test_report

#include "project/results/test_report/failure.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "project/results/test_report/counts.hpp"

namespace sandbox::test_report {
namespace {

// Enough to tell what broke; the job's output has the rest.
constexpr std::size_t kMaxFieldBytes = 200;
// The bytes past the limit show that there was more, and where a character ends.
constexpr std::size_t kHeldBytes = kMaxFieldBytes + 4;

std::string presentable(std::string bytes) {
  // JSON spends six bytes on a control character.
  std::ranges::replace_if(bytes, [](unsigned char byte) { return byte < ' '; }, ' ');
  return abbreviate(to_utf8(bytes), kMaxFieldBytes);
}

}  // namespace

void Failure::rename(std::string_view name) { name_ = trim(name).substr(0, kHeldBytes); }

void Failure::add_to_message(std::string_view line) {
  bool after_space = true;
  for (const char byte : line) {
    if (message_.size() >= kHeldBytes) return;
    const bool is_space = static_cast<unsigned char>(byte) <= ' ';
    if (!is_space && after_space && !message_.empty()) message_ += ' ';
    if (!is_space) message_ += byte;
    after_space = is_space;
  }
}

void Failure::replace_message(std::string_view line) {
  message_.clear();
  add_to_message(line);
}

void Failure::locate(std::string_view file, std::string_view line) {
  is_from_top_ = file.starts_with("/workspace/") || file.starts_with("file:///workspace/");
  for (const std::string_view prefix : {"file://", "/workspace/", "./"}) {
    if (file.starts_with(prefix)) file.remove_prefix(prefix.size());
  }
  file_ = file.substr(0, kHeldBytes);
  line_ = parse_count(line);
}

void Failure::place_in(std::string_view package) { package_ = package.substr(0, kHeldBytes); }

TestFailure Failure::to_test_failure() const {
  TestFailure failure{.name = presentable(name_), .package = package_, .is_from_top = is_from_top_};
  if (!file_.empty()) failure.file = presentable(file_);
  if (has_line()) failure.line = line_;
  if (!message_.empty()) failure.message = presentable(message_);
  return failure;
}

}  // namespace sandbox::test_report

#include "net/egress/proxy_response.hpp"

#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"

namespace sandbox::net {

std::string proxy_answer(std::string_view status, const std::string& predicate) {
  const auto body = "sandbox-mcp " + predicate + ".\n";
  return fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {}\r\n"
      "Connection: close\r\n\r\n{}",
      status, body.size(), body);
}

std::string proxy_answer(const Attempt& attempt) {
  const bool is_refused = attempt.passage == Passage::refused;
  return proxy_answer(is_refused ? "403 Forbidden" : "502 Bad Gateway",
                      fmt::format("{} {}: {}", is_refused ? "refused" : "could not reach",
                                  attempt.destination.text(), attempt.reason));
}

std::string ClosingResponse::pass(std::string_view bytes) {
  constexpr std::size_t kMaxLineBytes = 64'000;
  std::string passed;
  while (part_ != Part::body && !bytes.empty()) {
    const auto piece = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    bytes.remove_prefix(piece.size());
    line_ += piece;
    if (line_.size() > kMaxLineBytes) part_ = Part::body;
    if (line_.ends_with('\n') || part_ == Part::body) passed += finish_line();
  }
  return passed.append(bytes);
}

std::string ClosingResponse::finish_line() {
  static const RE2 status(R"(^HTTP/1\.\d (\d))", RE2::Latin1);
  static const RE2 about_connection("(?i)^((proxy-)?connection|keep-alive):", RE2::Latin1);
  auto line = std::exchange(line_, {});
  if (part_ == Part::status_line) {
    int status_class = 0;
    part_ = !RE2::PartialMatch(line, status, &status_class) ? Part::body
            : status_class == 1                             ? Part::interim_head
                                                            : Part::head;
    has_switched_ = part_ == Part::interim_head && line.substr(std::size("HTTP/1.1")).starts_with("101");
    return part_ == Part::head ? line + "Connection: close\r\n" : line;
  }
  if (part_ == Part::head && RE2::PartialMatch(line, about_connection)) return "";
  if (trim(line).empty())
    part_ = part_ == Part::interim_head && !has_switched_ ? Part::status_line : Part::body;
  return line;
}

}  // namespace sandbox::net

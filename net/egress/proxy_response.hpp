#pragma once

#include <string>
#include <string_view>

#include "core/model/network.hpp"

namespace sandbox::net {

/// A whole response of the proxy's own, whose text is `predicate` with the program's name in front.
std::string proxy_answer(std::string_view status, const std::string& predicate);
/// For one that was refused or has failed.
std::string proxy_answer(const Attempt& attempt);

/// Makes a plain HTTP response say that its connection closes, as the proxy serves one request on each.
/// Many servers close without saying so, and a client that sends its next request meanwhile is reset.
class ClosingResponse {
 public:
  /// Takes the server's next bytes, and gives those for the client. An unfinished line is held back.
  std::string pass(std::string_view bytes);
  /// Whether the server has agreed to speak another protocol from here on.
  bool has_switched() const { return has_switched_; }

 private:
  enum class Part { status_line, interim_head, head, body };

  std::string finish_line();

  Part part_ = Part::status_line;
  std::string line_;
  bool has_switched_ = false;
};

}  // namespace sandbox::net

#pragma once

#include <string>
#include <string_view>

namespace sandbox::net {

/// Makes a plain HTTP response say that its connection closes, as the proxy serves one request on each.
/// Many servers close without saying so, and a client that sends its next request meanwhile is reset.
class ClosingResponse {
 public:
  /// Takes the server's next bytes, and gives those for the client. An unfinished line is held back.
  std::string pass(std::string_view bytes);

 private:
  enum class Part { status_line, interim_head, head, body };

  std::string finish_line();

  Part part_ = Part::status_line;
  std::string line_;
};

}  // namespace sandbox::net

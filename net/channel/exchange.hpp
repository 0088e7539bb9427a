#pragma once

#include <optional>

#include "guest/shared/messages.hpp"
#include "net/channel/channel.hpp"
#include "net/transport/failures.hpp"

namespace sandbox::net {

/// One request to the guest, for a thread that may block. Throws `Error` if the channel breaks.
class Exchange {
 public:
  /// `only_upload` is as for `Channel::open`.
  Exchange(std::shared_ptr<Channel> channel, std::string_view request,
           std::optional<std::string_view> only_upload = {});
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange();

  /// Waits for room in the window. Returns false once the guest has ended the request.
  bool upload(std::string chunk);
  /// In as many chunks as it takes, or until the request has ended.
  void upload_all(std::string_view bytes);
  void end_upload();

  /// The next chunk; nothing once the request has ended.
  std::optional<std::string> download();

  /// Waits for the end. Returns the guest's refusal, if it refused.
  std::optional<wire::Failure> finish();
  /// Throws if it refused. Returns `result`.
  std::string expect_success(const std::string& action);
  bool ends_within(std::chrono::milliseconds patience);
  /// After `finish`, what the last frame carried.
  const std::string& result() const;

 private:
  struct Inbox;

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Inbox> inbox_;
  std::uint32_t stream_;
};

inline Error refused(const std::string& action, const std::string& reason, Details details = {}) {
  return could_not("The sandbox", action, reason, std::move(details));
}

/// Reads a `failed` frame, whose text is the sandbox's own and so is kept short.
wire::Failure read_failure(std::string_view payload);

}  // namespace sandbox::net

#pragma once

#include <atomic>
#include <map>

#include "guest/shared/frames.hpp"
#include "net/transport/io_thread.hpp"

namespace sandbox::net {

/// The server's end of the stream into a sandbox. It sorts frames into streams, and breaks as soon as the
/// guest sends a bad frame, exceeds a window or falls silent. Its methods are safe from any thread.
class Channel : public std::enable_shared_from_this<Channel> {
 public:
  /// Called on the I/O thread. Nothing follows an `end` or `failed` frame, or `broke`.
  struct Listener {
    /// May throw `wire::Malformed`.
    std::function<void(wire::Frame)> frame;
    std::function<void(const std::string& reason)> broke;
    /// Nobody waits on it, so it is no reason to ping the guest.
    bool may_stay_quiet = false;
  };

  static std::shared_ptr<Channel> start(IoThread& io, std::shared_ptr<Duplex> duplex);
  Channel(IoThread& io, std::shared_ptr<Duplex> duplex) : io_(io), duplex_(std::move(duplex)) {}
  ~Channel();

  bool is_connected() const { return connected_; }
  void disconnect();

  IoThread& io() const { return io_; }
  /// What its tunnels have sent, and the guest has not acknowledged. For the I/O thread only.
  std::size_t& tunnel_bytes() { return tunnel_bytes_; }

  /// Returns the stream's number. Every stream must be closed, also one that has ended.
  /// `only_upload` follows the request at once, as one chunk and the end.
  std::uint32_t open(std::string_view request, Listener listener,
                     std::optional<std::string_view> only_upload = {});
  void send(wire::FrameType type, std::uint32_t stream, std::string payload = {});

 private:
  struct Stream {
    Listener listener;
    std::size_t unacknowledged = 0;
    bool ended = false;
  };

  void write(std::string_view frames);
  void write_soon(std::string_view frame);
  void receive(std::string_view bytes);
  void dispatch(wire::Frame frame);
  void watch_for_silence();
  void check_silence();
  void fail(const std::string& reason);

  IoThread& io_;
  std::shared_ptr<Duplex> duplex_;
  std::atomic<bool> connected_ = true;
  std::atomic<std::uint32_t> last_stream_ = 0;

  // Touched on the I/O thread only.
  wire::FrameParser parser_;
  std::map<std::uint32_t, Stream> streams_;
  /// Frames that nobody waits for.
  std::string held_back_;
  std::string failure_;
  std::size_t tunnel_bytes_ = 0;
  bool watching_ = false;
  int silent_checks_ = 0;
};

}  // namespace sandbox::net

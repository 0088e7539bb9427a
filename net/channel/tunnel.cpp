#include "net/channel/tunnel.hpp"

#include <deque>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "net/channel/exchange.hpp"

namespace sandbox::net {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;
using wire::FrameType;

/// What all tunnels of a channel may have on their way in, and so ahead of a command. Past it, each still
/// gets one chunk at a time, or a few that stall would starve the rest.
constexpr std::size_t kSharedBytes = std::size_t{768} * 1024;
/// Each chunk's acknowledgement wakes every process on the way back, so fewer is faster.
constexpr std::size_t kLargeChunkBytes = std::size_t{256} * 1024;
constexpr std::size_t kSmallChunkBytes = std::size_t{16} * 1024;
/// A package manager's dozen connections are past `kSharedBytes` all the time. Up to here they get large
/// chunks all the same, one each.
constexpr std::size_t kCrammedBytes = 4 * kSharedBytes;
/// For a peer that stays silent once the sandbox has closed its side.
constexpr std::chrono::minutes kLinger{2};

class GuestTunnel : public Tunnel, public std::enable_shared_from_this<GuestTunnel> {
 public:
  GuestTunnel(const std::shared_ptr<Channel>& channel, Closed closed)
      : channel_(channel),
        closed_(std::move(closed)),
        socket_(channel->io().context()),
        timer_(channel->io().context()) {}

  void start(std::string_view request) {
    const auto self = shared_from_this();
    stream_ = channel_->open(request, {.frame = std::bind_front(&GuestTunnel::take_frame, self),
                                       .broke = [self](const std::string& /*reason*/) { self->drop(); },
                                       .may_stay_quiet = true});
  }

  void receive(std::function<void(std::string)> receiver) override {
    receiver_ = std::move(receiver);
    pass_out();
  }

  void send(std::string bytes) override {
    if (is_closed_) return;
    has_input_ended_ |= bytes.empty();
    in_flight_.push_back(bytes.size());
    channel_->tunnel_bytes() += bytes.size();
    channel_->send(FrameType::data, stream_, std::move(bytes));
  }

  void finish() override {
    send("");
    discards_ = true;
    pass_out();
  }

  void drop() override {
    if (std::exchange(is_closed_, true)) return;
    // A reset, so that what was cut short does not pass for whole.
    if (socket_.is_open() && !has_output_ended_) set_option(SOL_SOCKET, SO_LINGER, linger{1, 0});
    error_code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
    for (const auto size : std::exchange(in_flight_, {})) channel_->tunnel_bytes() -= size;
    channel_->send(FrameType::close, stream_);
    // These may hold whoever holds this.
    channel_->io().post([self = shared_from_this()] {
      self->receiver_ = nullptr;
      self->filter_ = nullptr;
      self->rewriter_ = nullptr;
      std::exchange(self->closed_, nullptr)(self->failure_);
    });
  }

  void join(Descriptor socket, std::string unread, Filter filter, Rewriter rewriter) override {
    if (is_closed_) return;
    socket_.assign(socket.release());
    socket_.non_blocking(true);
    set_option(IPPROTO_TCP, TCP_NODELAY, 1);
    filter_ = std::move(filter);
    rewriter_ = std::move(rewriter);
    write(std::move(unread));
    pass_out();
    pass_in();
  }

 private:
  template <class Value>
  void set_option(int level, int name, Value value) {
    ::setsockopt(socket_.native_handle(), level, name, &value, sizeof value);
  }

  void take_frame(wire::Frame frame) {
    if (is_closed_) return;
    if (frame.type == FrameType::acknowledge) {
      if (in_flight_.empty()) throw wire::Malformed("an acknowledgement of nothing");
      channel_->tunnel_bytes() -= in_flight_.front();
      in_flight_.pop_front();
      pass_in();
    } else if (frame.type == FrameType::failed) {
      failure_ = read_failure(frame.payload);
    } else if (frame.type != FrameType::data || output_.size() >= wire::kTunnelWindow ||
               frame.payload.size() > wire::kChunkBytes) {
      throw wire::Malformed("a frame that no connection has");
    } else {
      output_.push_back(std::move(frame.payload));
    }
    if (failure_ || (!output_.empty() && output_.back().empty())) close_if_silent();
    pass_out();
  }

  /// From the sandbox.
  void pass_out() {
    while (!is_closed_ && !is_writing_ && !output_.empty() && (receiver_ || discards_ || socket_.is_open())) {
      auto chunk = std::move(output_.front());
      output_.pop_front();
      channel_->send(FrameType::acknowledge, stream_);
      if (receiver_) return chunk.empty() ? drop() : std::exchange(receiver_, nullptr)(std::move(chunk));
      if (chunk.empty()) {
        has_output_ended_ = true;
        if (socket_.is_open()) ::shutdown(socket_.native_handle(), SHUT_WR);
        close_if_silent();
      } else if (!discards_) {
        write(std::move(chunk));
      }
    }
    const bool is_written = output_.empty() && !is_writing_;
    const bool is_delivered =
        in_flight_.empty() && (has_peer_broken_off_ || (has_input_ended_ && has_output_ended_));
    if (is_delivered || (failure_ && is_written)) drop();
  }

  void write(std::string chunk) {
    auto bytes = filter_ ? filter_(chunk) : std::optional(std::move(chunk));
    discards_ = !bytes;
    if (!bytes || bytes->empty()) return;
    writing_ = std::move(*bytes);
    is_writing_ = true;
    asio::async_write(socket_, asio::buffer(writing_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        self->is_writing_ = false;
                        // A peer may answer and leave before it has read all.
                        if (error) self->discards_ = self->is_unheard_ = true;
                        self->has_peer_broken_off_ |= error && self->has_input_ended_;
                        self->pass_out();
                      });
  }

  /// To the sandbox.
  void pass_in() {
    if (!socket_.is_open() || is_reading_ || has_input_ended_ || has_peer_broken_off_) return;
    // One for all, so that an idle connection costs little.
    thread_local std::string block(kLargeChunkBytes, '\0');
    const bool is_crowded = channel_->tunnel_bytes() >= kSharedBytes;
    if (in_flight_.size() >= (is_crowded ? 1 : wire::kTunnelWindow)) return;
    const bool is_crammed = channel_->tunnel_bytes() >= kCrammedBytes;
    error_code error;
    const auto size =
        socket_.read_some(asio::buffer(block, is_crammed ? kSmallChunkBytes : block.size()), error);
    if (error && error != asio::error::would_block && (error != asio::error::eof || is_unheard_)) {
      has_peer_broken_off_ = true;
      return pass_out();
    }
    if (error != asio::error::would_block) {
      auto bytes = rewriter_ ? rewriter_(std::string_view(block).substr(0, size)) : block.substr(0, size);
      if (size == 0 || !bytes.empty()) send(std::move(bytes));
      if (has_output_ended_) close_if_silent();
    }
    is_reading_ = true;
    const auto go_on = [self = shared_from_this()](error_code /*seen by the read*/ = {}) {
      self->is_reading_ = false;
      self->pass_in();
    };
    if (error != asio::error::would_block) return channel_->io().post(go_on);
    socket_.async_wait(asio::posix::stream_descriptor::wait_read, go_on);
  }

  void close_if_silent() {
    if (is_closed_) return;
    timer_.expires_after(kLinger);
    timer_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled) self->drop();
    });
  }

  std::shared_ptr<Channel> channel_;
  Closed closed_;
  asio::posix::stream_descriptor socket_;
  asio::steady_timer timer_;
  std::uint32_t stream_ = 0;
  std::function<void(std::string)> receiver_;
  Filter filter_;
  Rewriter rewriter_;
  std::optional<wire::Failure> failure_;

  /// An empty chunk is the end, here and in the other direction.
  std::deque<std::string> output_;
  std::string writing_;
  /// The sizes of the chunks that the sandbox has not taken yet.
  std::deque<std::size_t> in_flight_;

  bool is_writing_ = false;
  bool is_reading_ = false;
  bool discards_ = false;
  bool is_unheard_ = false;
  bool has_output_ended_ = false;
  bool has_input_ended_ = false;
  bool has_peer_broken_off_ = false;
  bool is_closed_ = false;
};

}  // namespace

std::shared_ptr<Tunnel> Tunnel::open(const std::shared_ptr<Channel>& channel, std::string_view request,
                                     Closed closed) {
  auto tunnel = std::make_shared<GuestTunnel>(channel, std::move(closed));
  tunnel->start(request);
  return tunnel;
}

}  // namespace sandbox::net

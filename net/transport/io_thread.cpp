#include "net/transport/io_thread.hpp"

#include <array>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>

#include "core/base/byte_size.hpp"
#include "net/transport/async_socket.hpp"

namespace sandbox::net {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

class SocketDuplex : public Duplex, public std::enable_shared_from_this<SocketDuplex> {
 public:
  SocketDuplex(asio::io_context& context, std::unique_ptr<Socket> socket, std::string already_read)
      : socket_(context, std::move(socket)), already_read_(std::move(already_read)) {}

  void start(Events events) override {
    events_ = std::move(events);
    if (!already_read_.empty()) events_.received(std::exchange(already_read_, {}));
    read();
  }

  void write(std::string_view bytes) override {
    // Flow control keeps an honest peer far below this.
    constexpr std::size_t kMaxUnsent = 16 * kMiB;
    if (!socket_.is_open()) return;
    if (waiting_.size() > kMaxUnsent) return fail("the other side stopped reading");
    waiting_ += bytes;
    if (sending_.empty()) send();
  }

  void close() override { socket_.close(); }

 private:
  void read() {
    if (!socket_.is_open()) return;
    socket_.async_read_some(asio::buffer(buffer_),
                            [self = shared_from_this()](error_code error, std::size_t size) {
                              if (error) return self->fail(self->socket_.explain(error));
                              if (self->socket_.is_open())
                                self->events_.received({self->buffer_.data(), size});
                              self->read();
                            });
  }

  void send() {
    // The buffers take turns while there is more, and are given up after.
    sending_.clear();
    sending_.swap(waiting_);
    if (sending_.empty()) {
      sending_.shrink_to_fit();
      return waiting_.shrink_to_fit();
    }
    asio::async_write(socket_, asio::buffer(sending_),
                      [self = shared_from_this()](error_code error, std::size_t) {
                        if (error) return self->fail(self->socket_.explain(error));
                        self->send();
                      });
  }

  void fail(const std::string& reason) {
    if (!socket_.is_open()) return;
    close();
    // Posted, so that a writer is never re-entered.
    asio::post(socket_.get_executor(), [self = shared_from_this(), reason] { self->events_.broke(reason); });
  }

  AsyncSocket socket_;
  std::string already_read_;
  Events events_;
  std::array<char, 32 * kKiB> buffer_{};
  std::string sending_;
  std::string waiting_;
};

}  // namespace

struct IoThread::State {
  asio::io_context context{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::jthread thread{[this] { context.run(); }};
};

IoThread::IoThread() : state_(std::make_unique<State>()) {}

IoThread::~IoThread() {
  state_->context.stop();
  state_->thread.join();
}

asio::io_context& IoThread::context() { return state_->context; }

void IoThread::post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

void IoThread::post_after(std::chrono::milliseconds delay, std::function<void()> task) {
  const auto timer = std::make_shared<asio::steady_timer>(state_->context, delay);
  timer->async_wait([timer, task = std::move(task)](error_code /*error*/) { task(); });
}

std::shared_ptr<Duplex> IoThread::adopt(std::unique_ptr<Socket> socket, std::string already_read) {
  return std::make_shared<SocketDuplex>(state_->context, std::move(socket), std::move(already_read));
}

}  // namespace sandbox::net

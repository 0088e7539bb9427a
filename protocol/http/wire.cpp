#include "protocol/http/wire.hpp"

// `Connection` bounds the head as a whole.
#define CPPHTTPLIB_HEADER_MAX_LENGTH 32768
#include <fmt/format.h>
#include <httplib.h>

#include "core/base/log.hpp"
#include "core/base/text.hpp"

namespace sandbox::protocol::http {
namespace {

/// `reason` must need no escaping.
std::string problem(std::string_view reason) { return fmt::format(R"({{"error":"{}"}})", reason); }

/// For the refusals that the library makes by itself.
const char* reason_for(int status) {
  if (status == 414) return "The path and query are longer than 8192 bytes. Shorten them.";
  if (status == 416)
    return "The Range header is malformed, or lies outside the file. Write it like bytes=0-99.";
  return "The request is malformed, or has more than 100 headers. Send plain HTTP/1.1, without TLS.";
}

void log_bug(const std::exception& bug) { log::error("unexpected_exception", {{"reason", bug.what()}}); }

class SocketStream final : public httplib::Stream {
 public:
  explicit SocketStream(Connection& connection) : connection_(connection) {}

  /// Keeps the library from reading a body that nobody asked for.
  void stop_reading() { is_reading_ = false; }

  ssize_t read(char* into, size_t size) override { return is_reading_ ? connection_.read(into, size) : -1; }
  ssize_t write(const char* bytes, size_t size) override {
    return connection_.write({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }
  // Those two wait by themselves.
  bool is_readable() const override { return is_reading_; }
  bool wait_readable() const override { return is_reading_; }
  bool wait_writable() const override { return true; }
  socket_t socket() const override { return connection_.socket(); }
  // Only the library's own listener and client ask for these.
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  time_t duration() const override { return 0; }

 private:
  Connection& connection_;
  bool is_reading_ = true;
};

class LibraryExchange final : public Exchange {
 public:
  /// Takes from `request` all that the library would act on unasked.
  LibraryExchange(Connection& connection, httplib::Request& request, Quota& streams)
      : connection_(connection),
        request_(request),
        // Patterns without a parameter are regular expressions, so all bodies go to one that has one.
        path_(std::exchange(request.path, "/body")),
        ranges_(std::exchange(request.ranges, {})),
        has_unread_body_(connection.header("Transfer-Encoding") ||
                         connection.header("Content-Length").value_or("0") != "0"),
        stream_(streams) {
    for (const char* name : {"Content-Type", "Expect", "Upgrade"}) request.headers.erase(name);
  }

  void begin(httplib::Response& response, const httplib::ContentReader* reader) {
    response_ = &response;
    reader_ = reader;
  }
  bool has_unread_body() const { return has_unread_body_; }

  /// Anything else could be read one way here, and another way by a proxy.
  bool is_framed_plainly() const {
    const auto length = header("Content-Length");
    const auto encoding = header("Transfer-Encoding");
    if (encoding) return !length && to_lower(*encoding) == "chunked";
    return !length || (!length->empty() && length->find_first_not_of("0123456789") == std::string::npos);
  }

  Connection& connection() const override { return connection_; }
  std::string_view method() const override {
    return request_.method == "HEAD" ? "GET" : std::string_view(request_.method);
  }
  const std::string& path() const override { return path_; }
  std::optional<std::string> query(const std::string& name) const override {
    return request_.has_param(name) ? std::optional(request_.get_param_value(name)) : std::nullopt;
  }

  BodyEnd read_body(const std::function<bool(std::string_view)>& take) override {
    if (!has_unread_body_) return BodyEnd::complete;
    if (reader_ == nullptr) return BodyEnd::malformed;
    if (to_lower(header("Expect").value_or("")) == "100-continue") {
      connection_.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    bool is_wanted = true;
    has_unread_body_ =
        !(*reader_)([&](const char* bytes, size_t size) { return is_wanted = take({bytes, size}); });
    if (!has_unread_body_) return BodyEnd::complete;
    if (!is_wanted) return BodyEnd::unwanted;
    return connection_.has_timed_out() ? BodyEnd::too_slow : BodyEnd::malformed;
  }

  void set_header(const std::string& name, const std::string& value) override {
    response_->headers.erase(name);
    response_->set_header(name, value);
  }

  void send(int status, const std::string& content_type, std::string body) override {
    response_->status = status;
    if (!content_type.empty()) response_->set_content(std::move(body), content_type);
  }

  void send_file(Descriptor file, std::int64_t size, const std::string& content_type) override {
    set_header("Accept-Ranges", "bytes");
    const auto condition = header("If-Range");
    const bool is_current = !condition || *condition == response_->get_header_value("ETag") ||
                            *condition == response_->get_header_value("Last-Modified");
    if (size > 0 && is_current) request_.ranges = ranges_;
    for (auto& [first, last] : request_.ranges) {
      // A suffix that is longer than the file means all of it.
      if (first == -1) last = std::min<ssize_t>(last, size);
    }
    response_->status = request_.ranges.empty() ? 200 : 206;
    file_size_ = size;
    const auto provide = [shared = std::make_shared<Descriptor>(std::move(file))](
                             size_t offset, size_t length, httplib::DataSink& sink) {
      std::array<char, 64 * kKiB> block;
      const auto count =
          ::pread(shared->get(), block.data(), std::min(length, block.size()), static_cast<off_t>(offset));
      return count > 0 && sink.write(block.data(), static_cast<size_t>(count));
    };
    response_->set_content_provider(static_cast<size_t>(size), content_type, provide);
  }
  std::optional<std::int64_t> file_size() const { return file_size_; }

  bool reserve_stream() override { return stream_.grow_to(1); }

  void send_events(std::function<void(EventStream&)> produce) override {
    if (!reserve_stream()) {
      set_header("Retry-After", "1");
      return send(503, kJson, problem(kTooManyStreams));
    }
    response_->status = 200;
    set_header("Cache-Control", "no-store");
    set_header("X-Accel-Buffering", "no");
    auto provide = [this, produce = std::move(produce)](size_t /*offset*/, httplib::DataSink& sink) {
      try {
        EventStream stream{connection_,
                           [&](const std::string& frame) { return sink.write(frame.data(), frame.size()); }};
        produce(stream);
        sink.done();
        return true;
      } catch (const std::exception& bug) {
        log_bug(bug);
        return false;
      }
    };
    // Proxies still speak 1.0, which has no chunks.
    if (request_.version == "HTTP/1.0") return response_->set_content_provider("text/event-stream", provide);
    response_->set_chunked_content_provider("text/event-stream", provide);
  }

 private:
  Connection& connection_;
  httplib::Request& request_;
  httplib::Response* response_ = nullptr;
  const httplib::ContentReader* reader_ = nullptr;
  std::string path_;
  httplib::Ranges ranges_;
  bool has_unread_body_;
  std::optional<std::int64_t> file_size_;
  Quota::Share stream_;
};

class Wire final : private httplib::Server {
 public:
  Wire(Connection& connection, WireService& service) : connection_(connection), service_(service) {
    // Without one, the library takes itself to be stopping, and cuts responses short. It never closes it.
    svr_sock_ = connection.socket();
    set_default_headers({{"X-Content-Type-Options", "nosniff"}});
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      if (request.method == "POST") return HandlerResponse::Unhandled;
      handle(response, nullptr);
      return HandlerResponse::Handled;
    });
    Post("/:any", [this](const httplib::Request& /*request*/, httplib::Response& response,
                         const httplib::ContentReader& reader) { handle(response, &reader); });
    set_error_handler(Handler(std::bind_front(&Wire::explain, this)));
    set_post_routing_handler(std::bind_front(&Wire::finish_headers, this));
  }

  /// Answers the request whose head has arrived. Returns whether another may follow.
  bool answer() {
    stream_.emplace(connection_);
    start_ = std::chrono::steady_clock::now();
    stays_open_ = false;
    // Also set when the library was kept from reading on.
    bool would_close = false;
    const bool is_sent = process_request(*stream_, "", 0, "", 0, false, would_close, [this](auto& request) {
      exchange_.emplace(connection_, request, service_.streams);
    });
    exchange_.reset();
    return is_sent && stays_open_;
  }

 private:
  void handle(httplib::Response& response, const httplib::ContentReader* reader) try {
    exchange_->begin(response, reader);
    if (exchange_->is_framed_plainly()) return service_.handle(*exchange_);
    exchange_->send(400, kJson, problem("Send one Content-Length, or else Transfer-Encoding: chunked."));
  } catch (const std::exception& bug) {
    log_bug(bug);
    exchange_->send(500, kJson, problem("The server hit an unexpected error; its log has the cause."));
  }

  void explain(const httplib::Request& /*request*/, httplib::Response& response) {
    if (!response.body.empty()) return;
    response.set_content(problem(reason_for(response.status)), kJson);
    if (exchange_ && exchange_->file_size()) {
      response.headers.erase("Content-Disposition");
      response.set_header("Content-Range", fmt::format("bytes */{}", *exchange_->file_size()));
    }
  }

  void finish_headers(const httplib::Request& request, httplib::Response& response) {
    stream_->stop_reading();
    stays_open_ = exchange_ && !exchange_->has_unread_body() && request.version == "HTTP/1.1" &&
                  to_lower(request.get_header_value("Connection")) != "close";
    for (const char* name : {"Connection", "Keep-Alive"}) response.headers.erase(name);
    if (stays_open_)
      response.set_header("Keep-Alive", fmt::format("timeout={}", connection_.patience().count()));
    if (!stays_open_) response.set_header("Connection", "close");
    if (response.status == 204 || response.status == 304) response.headers.erase("Content-Length");
    if (!service_.logs_requests) return;
    const auto elapsed = std::chrono::steady_clock::now() - start_;
    log::info("http_request", {{"method", abbreviate(request.method, 20)},
                               {"path", abbreviate(exchange_ ? exchange_->path() : request.path, 500)},
                               {"status", std::int64_t{response.status}},
                               {"duration_ms", std::int64_t{elapsed / std::chrono::milliseconds(1)}},
                               {"remote_address", connection_.remote_address()}});
  }

  Connection& connection_;
  WireService& service_;
  // Of the request at hand.
  std::optional<SocketStream> stream_;
  std::optional<LibraryExchange> exchange_;
  std::chrono::steady_clock::time_point start_;
  bool stays_open_ = false;
};

}  // namespace

void answer_requests(Connection& connection, WireService& service, const std::function<bool()>& await_head) {
  Wire wire(connection, service);
  while (await_head() && wire.answer()) {
  }
}

}  // namespace sandbox::protocol::http

#include "docker/exec_stream.hpp"

#include "core/base/text.hpp"

namespace sandbox::docker {
namespace {

class Demultiplexer {
 public:
  explicit Demultiplexer(net::Duplex::Events events) : events_(std::move(events)) {}

  void receive(std::string_view bytes) {
    while (!bytes.empty()) bytes.remove_prefix(left_ == 0 ? take_header(bytes) : take_payload(bytes));
  }

  void broke(const std::string& reason) const {
    const auto complaint = trim(complaint_);
    events_.broke(complaint.empty() ? reason : to_utf8(complaint));
  }

 private:
  static constexpr std::size_t kHeaderBytes = 8;
  static constexpr std::size_t kMaxComplaint = 400;

  std::size_t take_header(std::string_view bytes) {
    const auto part = bytes.substr(0, kHeaderBytes - header_.size());
    header_ += part;
    if (header_.size() == kHeaderBytes) {
      is_output_ = header_[0] == 1;
      for (const char byte : header_.substr(4)) left_ = left_ << 8U | static_cast<unsigned char>(byte);
      header_.clear();
    }
    return part.size();
  }

  std::size_t take_payload(std::string_view bytes) {
    const auto part = bytes.substr(0, left_);
    left_ -= part.size();
    if (is_output_) {
      events_.received(part);
    } else {
      complaint_ += part.substr(0, kMaxComplaint - complaint_.size());
    }
    return part.size();
  }

  net::Duplex::Events events_;
  std::string header_;
  bool is_output_ = false;
  std::size_t left_ = 0;
  std::string complaint_;
};

class ExecStream : public net::Duplex {
 public:
  explicit ExecStream(std::shared_ptr<net::Duplex> raw) : raw_(std::move(raw)) {}

  void start(Events events) override {
    const auto demultiplexer = std::make_shared<Demultiplexer>(std::move(events));
    raw_->start({.received = std::bind_front(&Demultiplexer::receive, demultiplexer),
                 .broke = std::bind_front(&Demultiplexer::broke, demultiplexer)});
  }
  void write(std::string_view bytes) override { raw_->write(bytes); }
  void close() override { raw_->close(); }

 private:
  std::shared_ptr<net::Duplex> raw_;
};

}  // namespace

std::shared_ptr<net::Duplex> unwrap_exec_stream(std::shared_ptr<net::Duplex> raw) {
  return std::make_shared<ExecStream>(std::move(raw));
}

}  // namespace sandbox::docker

#include <future>

#include <sys/stat.h>

#include "docker/exec_stream.hpp"
#include "guest/shared/frames.hpp"
#include "guest/shared/messages.hpp"
#include "net/guest_client.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {
namespace {

using wire::encode_frame;
using wire::FrameType;
using Script = std::function<std::string(std::uint32_t stream)>;

/// Stands in for a guest that says hello, and answers every other request with the script's bytes.
class ScriptedGuest : public net::Duplex {
 public:
  ScriptedGuest(net::IoThread& io, Script script) : io_(io), script_(std::move(script)) {}

  void start(Events given) override { events = std::move(given); }
  void close() override {}
  void write(std::string_view bytes) override {
    parser_.feed(bytes);
    while (const auto frame = parser_.next()) {
      if (frame->type != FrameType::open) continue;
      const bool is_hello = wire::decode<wire::Operation>(frame->payload) == wire::Operation::hello;
      io_.post([received = events.received, answer = is_hello
                                                         ? encode_frame(FrameType::end, frame->stream)
                                                         : script_(frame->stream)] { received(answer); });
    }
  }

  Events events;

 private:
  net::IoThread& io_;
  Script script_;
  wire::FrameParser parser_;
};

struct ChannelFixture {
  std::shared_ptr<Guest> connect(Script script) {
    return net::greet_guest(io, std::make_shared<ScriptedGuest>(io, std::move(script)),
                            {.sandbox = Sandbox{}, .workspace_path = "/workspace"}, {})
        .guest;
  }

  Strings list(const wire::Listed& entry) {
    const auto guest = connect([entry](auto stream) {
      return encode_frame(FrameType::data, stream, wire::encode(entry)) +
             encode_frame(FrameType::end, stream, wire::encode(std::int64_t{0}));
    });
    Strings paths;
    guest->list({"src"}, [&](const FileInfo& file) { paths.push_back(file.path); });
    return paths;
  }

  net::IoThread io;
};

std::string chunks(std::uint32_t stream, std::size_t count) {
  std::string bytes;
  for (; count > 0; --count) bytes += encode_frame(FrameType::data, stream, "0123456789");
  return bytes + encode_frame(FrameType::end, stream, wire::encode(wire::Exit{}));
}

}  // namespace

TEST_CASE_METHOD(ChannelFixture, "a guest cannot name a file outside the folder that was asked for") {
  CHECK(list({.name = "a b", .mode = S_IFREG}) == Strings{"src/a b"});
  for (const auto& name :
       Strings{"", ".", "..", "../x", "/etc", std::string("a\0b", 3), std::string(256, 'x')}) {
    CHECK(code_of([&] { list({.name = name}); }) == "SANDBOX_BACKEND_ERROR");
  }
  CHECK(code_of([&] { list({.folder = 1, .name = "x"}); }) == "SANDBOX_BACKEND_ERROR");
}

TEST_CASE_METHOD(ChannelFixture, "a guest cannot send more of a file than was asked for") {
  const auto guest = connect([](auto stream) { return chunks(stream, 3); });
  std::string content;
  const auto read = [&](std::int64_t limit) {
    content.clear();
    return guest->read("file", Links::refuse, limit, [&](std::string_view bytes) { content += bytes; });
  };
  CHECK_FALSE(read(30));
  CHECK(content.size() == 30);
  CHECK(read(29)->reason == Unread::too_large);
  CHECK(content.size() == 20);
}

TEST_CASE_METHOD(ChannelFixture,
                 "output within the window arrives, and one chunk beyond it breaks the channel") {
  const auto excess = GENERATE(0U, 1U);
  const auto guest = connect([excess](auto stream) { return chunks(stream, wire::kWindow + excess); });
  const auto ending = std::make_shared<std::promise<std::string>>();
  const auto command =
      guest->run({}, {.output = [](auto&&...) {},
                      .ended = [ending](const auto&) { ending->set_value("ended"); },
                      .disconnected = [ending](const auto& reason) { ending->set_value(reason); }});
  CHECK(contains(ending->get_future().get(), excess == 0 ? "ended" : "beyond the window"));
  CHECK(guest->is_connected() == (excess == 0));
}

TEST_CASE_METHOD(ChannelFixture,
                 "bytes that are no frame break the channel, and an engine's complaint is passed on") {
  const auto [bytes, reason] = GENERATE(table<std::string, std::string>(
      {{wire::encode(std::uint32_t{0xFFFFFFFF}, FrameType::data, std::uint32_t{2}), "bad header"},
       {encode_frame(FrameType::open, 2), "unexpected frame"},
       {encode_frame(FrameType::acknowledge, 2), "acknowledgement of nothing"},
       {encode_frame(FrameType::failed, 2), "ends too early"},
       {"OCI runtime exec failed\r\n", "OCI runtime exec failed"}}));
  const auto guest = connect([answer = bytes](auto /*stream*/) { return answer; });
  CHECK(contains(error_of([&] { guest->kill_commands(); }).message, reason));
  CHECK_FALSE(guest->is_connected());
}

TEST_CASE_METHOD(ChannelFixture, "an exec stream is unwrapped wherever its bytes are split") {
  const auto piece = [](char stream, const std::string& text) {
    return stream + std::string(6, '\0') + static_cast<char>(text.size()) + text;
  };
  const auto bytes = piece(1, "hello ") + piece(2, "oops") + piece(1, "") + piece(1, "world");
  for (std::size_t cut = 0; cut <= bytes.size(); ++cut) {
    const auto raw = std::make_shared<ScriptedGuest>(io, nullptr);
    std::string seen;
    docker::unwrap_exec_stream(raw)->start(
        {[&](std::string_view part) { seen += part; }, [&](const auto& reason) { seen += "|" + reason; }});
    raw->events.received(bytes.substr(0, cut));
    raw->events.received(bytes.substr(cut));
    raw->events.broke("ended");
    CHECK(seen == "hello world|oops");
  }
}

}  // namespace sandbox::testing

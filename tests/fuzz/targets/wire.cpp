// The input is what one end of a guest's channel receives.
#include "guest/shared/frames.hpp"
#include "guest/shared/messages.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

struct Parsed {
  /// Encoded again.
  std::string frames;
  std::vector<std::string> payloads;
  std::string complaint;

  bool operator==(const Parsed&) const = default;
};

Parsed parse(const Chunks& chunks) {
  Parsed parsed;
  wire::FrameParser parser;
  std::size_t fed = 0;
  try {
    for (const auto chunk : chunks) {
      parser.feed(chunk);
      fed += chunk.size();
      while (const auto frame = parser.next()) {
        parsed.frames += wire::encode_frame(frame->type, frame->stream, frame->payload);
        parsed.payloads.push_back(frame->payload);
      }
      require(parsed.frames.size() + parser.unparsed().size() == fed, "each byte is in a frame, or waits");
    }
  } catch (const wire::Malformed& error) {
    parsed.complaint = error.what();
  }
  return parsed;
}

template <class Message>
void check_message(std::string_view payload) {
  std::string encoded;
  try {
    encoded = wire::encode(wire::decode<Message>(payload));
  } catch (const wire::Malformed&) {
    return;
  }
  require(encoded.size() <= payload.size(), "a message holds no more than was sent");
  wire::Reader reader(encoded);
  require(wire::encode(reader.read<Message>()) == encoded && reader.done(),
          "a message survives a round trip");
  require(wire::encode(wire::decode<Message>(payload.substr(0, encoded.size()))) == encoded,
          "the bytes after a message do not change it");
}

template <class... Messages>
void check_messages(std::string_view payload) {
  (check_message<Messages>(payload), ...);
}

void check(std::string_view input) {
  const auto parsed = parse({input});
  require(parsed == parse(chunks_of(input)), "the cuts make no difference");
  require(input.starts_with(parsed.frames), "frames encode to the bytes that they came from");
  for (const auto& payload : parsed.payloads) {
    using namespace wire;
    check_messages<Hello, Run, Resume, Exit, List, Listed, Read, Write, Piece, Failure>(payload);
  }

  const auto payload = input.substr(0, wire::kMaxPayloadBytes);
  const auto frame = wire::encode_frame(wire::FrameType::data, 1, payload);
  require(parse({frame}).payloads == std::vector{std::string(payload)}, "a frame carries any bytes");
}

const Target target("wire", check);

}  // namespace
}  // namespace sandbox::fuzz

// Guests of version 1 run on in users' sandboxes, so these numbers and bytes never change. Add to them only.
#include "core/base/text.hpp"
#include "guest/shared/frames.hpp"
#include "guest/shared/messages.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::wire {
namespace {

template <class... Ts>
std::string hex(const Ts&... values) {
  return to_hex(encode(values...));
}

/// Digits, with the spaces that set the fields apart taken out.
std::string bytes(std::string digits) {
  std::erase(digits, ' ');
  return digits;
}

TEST_CASE("wire: version 1 keeps its constants") {
  CHECK(kVersion == 1);
  CHECK(std::string(kPrivateFolder) == "/.sandbox-mcp-private");
  CHECK(std::string(kFirstHello) == "first");
  CHECK(std::string(kUnknownOperation) ==
        "this sandbox is older than the server and lacks the operation; create a new experiment");
  CHECK(kIdleExitCode == 75);
  CHECK(kProxyPort == 61080);
  CHECK(std::vector{kMaxPayloadBytes, kChunkBytes, kWindow, kTunnelWindow} ==
        std::vector<std::size_t>{1048576, 65536, 16, 8});
}

TEST_CASE("wire: version 1 keeps its operations") {
  using enum Operation;
  CHECK(hex(hello, ping, run, resume, kill_commands, list, read, write, unpack, stay_awake, check_user,
            open_terminal, listen, accept, connect, read_environment,
            stand_by) == "000102030405060708090a0b0c0d0e0f10");
}

TEST_CASE("wire: version 1 keeps its frames") {
  using enum FrameType;
  CHECK(hex(open, data, error_data, acknowledge, end, failed, stop, close, gap, resize) ==
        "00010203040506070809");
  CHECK(to_hex(encode_frame(data, 2, "a")) == bytes("01000000 01 02000000 61 0a"));
}

TEST_CASE("wire: version 1 keeps its requests") {
  CHECK(hex(Hello{.workspace = "a",
                  .user = "b",
                  .default_environment = {"c"},
                  .environment = {"d"},
                  .idle_ms = 2,
                  .artifacts = "e",
                  .has_proxy = true,
                  .no_proxy = "f"}) ==
        bytes("01000000 0100000061 0100000062 010000000100000063 010000000100000064 0200000000000000 "
              "0100000065 01 0100000066"));
  CHECK(hex(Run{.job_id = "a",
                .script = "b",
                .argv = {"c"},
                .workdir = "d",
                .date_precisely = true,
                .input = "e",
                .user = "f",
                .is_service = true,
                .environment = {"g"},
                .idle_ms = 2}) ==
        bytes("0100000061 0100000062 010000000100000063 0100000064 01 0100000065 0100000066 01 00 "
              "010000000100000067 00 0200000000000000"));
  CHECK(hex(Window{.rows = 1, .columns = 2}) == bytes("0100 0200"));
  CHECK(hex(Resume{.job_id = "a", .chunks_received = 1}) == bytes("0100000061 0100000000000000"));
  CHECK(hex(List{.folders = {"a"}, .tree = Tree::artifacts}) == bytes("010000000100000061 01"));
  CHECK(hex(Read{.path = "a", .follow_links = true, .max_bytes = 2, .tree = Tree::workspace}) ==
        bytes("0100000061 01 0200000000000000 00"));
  CHECK(hex(Write{.path = "a"}) == "0100000061");
  CHECK(hex(Piece{.path = "a", .mode = 1, .modified_ns = 2, .content = "b"}) ==
        bytes("0100000061 01000000 0200000000000000 0100000062"));
}

TEST_CASE("wire: what was added to version 1 keeps its form") {
  CHECK(hex(Operation::survey_edits) == "11");
  CHECK(hex(Operation::pass_environment, Operation::configure_network, Operation::kill_strays,
            Operation::forget_edits, Operation::keep_edits, Operation::save_times) == "1718191a1b1c");
  CHECK(hex(Network{.version = 2,
                    .has_proxy = true,
                    .no_proxy = "a",
                    .hosts = {"b"},
                    .authorities = "c",
                    .variables = {"d"},
                    .default_environment = {"e"}}) ==
        bytes("0200000000000000 01 0100000061 010000000100000062 00 0100000063 010000000100000064 "
              "010000000100000065"));
  CHECK(hex(Run{.project_variables = {"a"}}) == hex(Run{}));
  CHECK(hex(Share{.cores = 2}) == "02000000");
  CHECK(hex(Edited{.path = "a", .use = Edited::Use::unread, .changed_ns = 2}) ==
        bytes("0100000061 01 0200000000000000"));
}

TEST_CASE("wire: version 1 keeps its answers") {
  CHECK(hex(Gap{.is_error_output = true, .bytes = 2}) == bytes("01 02000000"));
  CHECK(hex(Exit{.code = -1,
                 .oom_killed = true,
                 .cpu_ms = 2,
                 .peak_memory_kib = 3,
                 .ended_at_ns = 4,
                 .started_at_ns = 5}) ==
        bytes("ffffffff 01 02000000 03000000 0400000000000000 0500000000000000 00"));
  CHECK(
      hex(Listed{
          .folder = 1, .name = "a", .mode = 2, .size = 3, .link_target = "b", .changed_ns = 4, .stamp = 5}) ==
      bytes("01000000 0100000061 02000000 0300000000000000 0100000062 0400000000000000 0500000000000000"));
  using enum Failure::Kind;
  CHECK(hex(other, missing, not_a_file, too_large, outside_workspace, folder) == "000102030405");
  CHECK(hex(Failure{.kind = missing, .message = "a", .size = 2, .path = "b"}) ==
        bytes("01 0100000061 0200000000000000 0100000062"));
}

}  // namespace
}  // namespace sandbox::wire

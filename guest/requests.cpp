#include "guest/requests.hpp"

#include <algorithm>

#include "guest/file_readers.hpp"
#include "guest/file_writers.hpp"
#include "guest/kept_work.hpp"
#include "guest/work_keeper.hpp"

namespace sandbox::guest {
namespace {

using wire::FrameType;

/// Ends, with no result, as soon as a condition holds.
class Wait : public Stream {
 public:
  explicit Wait(std::function<bool()> is_over = [] { return true; }) : is_over_(std::move(is_over)) {}

  std::optional<Output> produce() override {
    return is_over_() ? std::optional(Output{FrameType::end, ""}) : std::nullopt;
  }

 private:
  std::function<bool()> is_over_;
};

class Download : public Stream {
 public:
  explicit Download(std::string bytes) : unsent_(std::move(bytes)) {}

  std::optional<Output> produce() override {
    auto chunk = unsent_.substr(0, wire::kChunkBytes);
    unsent_.erase(0, chunk.size());
    return Output{chunk.empty() ? FrameType::end : FrameType::data, std::move(chunk)};
  }

 private:
  std::string unsent_;
};

class Welcome : public Stream {
  std::optional<Output> produce() override { return Output{FrameType::end, wire::kFirstHello}; }
};

class Ping : public Wait {
  bool keeps_awake() const override { return false; }
};

class ServiceStream : public Stream {
 public:
  explicit ServiceStream(std::shared_ptr<Command> service) : service_(std::move(service)) {}

  void receive(const wire::Frame& frame) override {
    if (frame.type == FrameType::stop) service_->stop();
  }
  std::optional<Output> produce() override { return service_->follow(positions_); }
  bool keeps_awake() const override { return false; }

 private:
  std::shared_ptr<Command> service_;
  std::array<std::size_t, 2> positions_{};
};

class CommandStream : public Stream {
 public:
  CommandStream(std::shared_ptr<Command> command, std::uint64_t chunks_received)
      : command_(std::move(command)), ticket_(command_->attach(chunks_received)) {}
  ~CommandStream() override {
    if (command_->is_reader(ticket_)) command_->detach();
  }

  void receive(const wire::Frame& frame) override {
    if (!command_->is_reader(ticket_)) return;
    if (frame.type == FrameType::acknowledge) command_->acknowledge();
    if (frame.type == FrameType::stop) command_->stop();
    if (frame.type == FrameType::close) command_->abandon();
  }

  std::optional<Output> produce() override {
    if (!command_->is_reader(ticket_)) throw Refusal("another channel has taken this command over");
    return command_->next_output();
  }

 private:
  std::shared_ptr<Command> command_;
  int ticket_;
};

class TerminalStream : public CommandStream {
 public:
  explicit TerminalStream(const std::shared_ptr<Command>& command)
      : CommandStream(command, 0), terminal_(*command->terminal()) {}

  void receive(const wire::Frame& frame) override {
    if (frame.type == FrameType::data) terminal_.add_input(frame.payload);
    if (frame.type == FrameType::end) terminal_.end_input();
    if (frame.type == FrameType::resize) terminal_.resize(wire::decode<wire::Window>(frame.payload));
    CommandStream::receive(frame);
  }

  std::size_t backlog() const override { return terminal_.backlog(); }

 private:
  Terminal& terminal_;
};

std::unique_ptr<Stream> greet(std::string_view arguments_after_operation, GuestState& state) {
  if (wire::decode<std::uint32_t>(arguments_after_operation) != wire::kVersion) {
    throw Refusal(
        "another version of the server made this sandbox; use that version, or create a new experiment");
  }
  if (state.setup) return std::make_unique<Wait>();
  wire::Reader arguments(arguments_after_operation);
  const auto hello = arguments.read<wire::Hello>();
  if (hello.has_proxy) state.proxy.emplace();
  state.setup.emplace(hello, arguments.done() ? wire::Share{} : arguments.read<wire::Share>());
  state.is_spare = false;
  return std::make_unique<Welcome>();
}

ProxyPort& proxy_of(GuestState& state) {
  if (!state.proxy) throw Refusal("it has no proxy");
  return *state.proxy;
}

std::unique_ptr<Stream> run(const wire::Run& request, GuestState& state) {
  if (request.idle_ms > 0) state.setup->idle_limit = std::chrono::milliseconds(request.idle_ms);
  auto found = state.commands.find(request.job_id);
  if (found == state.commands.end()) {
    found = state.commands.emplace(request.job_id, std::make_shared<Command>(request, *state.setup)).first;
  } else if (!found->second->is_service()) {
    throw Refusal("this command was already started");
  }
  if (found->second->is_service()) return std::make_unique<ServiceStream>(found->second);
  return std::make_unique<CommandStream>(found->second, 0);
}

std::unique_ptr<Stream> open_terminal(wire::Reader arguments, GuestState& state) {
  const auto request = arguments.read<wire::Run>();
  const auto command = std::make_shared<Command>(request, *state.setup, arguments.read<wire::Window>());
  state.commands.emplace("terminal " + std::to_string(++state.terminals_opened), command);
  return std::make_unique<TerminalStream>(command);
}

std::unique_ptr<Stream> resume(const wire::Resume& request, GuestState& state) {
  const auto found = state.commands.find(request.job_id);
  if (found == state.commands.end()) {
    throw Refusal("the sandbox no longer has this command; run it again", wire::Failure::Kind::missing);
  }
  return std::make_unique<CommandStream>(found->second, request.chunks_received);
}

std::unique_ptr<Stream> kill_commands(GuestState& state) {
  std::vector<std::shared_ptr<Command>> killed;
  for (const auto& [id, command] : state.commands) {
    if (command->is_service() || command->terminal() != nullptr) continue;
    command->abandon();
    killed.push_back(command);
  }
  return std::make_unique<Wait>([killed] { return std::ranges::all_of(killed, &Command::has_ended); });
}

}  // namespace

std::unique_ptr<Stream> open_stream(std::string_view payload, GuestState& state) {
  using enum wire::Operation;
  const auto operation = wire::decode<wire::Operation>(payload);
  const auto arguments = payload.substr(sizeof operation);
  const bool needs_hello = operation != hello && operation != ping && operation != stand_by;
  if (needs_hello && !state.setup) throw Refusal("the guest has had no hello");
  switch (operation) {
    case hello:
      return greet(arguments, state);
    case ping:
      return std::make_unique<Ping>();
    case stand_by:
      state.is_spare = !state.setup;
      return std::make_unique<Wait>();
    case run:
      return guest::run(wire::decode<wire::Run>(arguments), state);
    case resume:
      return guest::resume(wire::decode<wire::Resume>(arguments), state);
    case kill_commands:
      return guest::kill_commands(state);
    case list: {
      const auto request = wire::decode<wire::List>(arguments);
      if (request.tree == wire::Tree::kept) return start_kept_list(request);
      return start_list(state.setup->tree(request.tree), request);
    }
    case read: {
      const auto request = wire::decode<wire::Read>(arguments);
      if (request.tree == wire::Tree::kept) return start_kept_read(request);
      return start_read(state.setup->tree(request.tree), state.setup->edits, request);
    }
    case write:
      return start_write(state.setup->workspace, state.setup->edits, wire::decode<wire::Write>(arguments));
    case unpack:
      return start_unpack(state.setup->workspace, state.setup->edits);
    case stay_awake:
      return std::make_unique<Wait>();
    case check_user:
      usable_account(wire::decode<std::string>(arguments));
      return std::make_unique<Wait>();
    case open_terminal:
      return guest::open_terminal(wire::Reader(arguments), state);
    case listen:
      return start_listen(proxy_of(state), wire::decode<bool>(arguments));
    case accept:
      return start_accept(proxy_of(state), wire::decode<std::uint32_t>(arguments));
    case connect:
      return start_connect(wire::decode<std::uint16_t>(arguments));
    case file_clock:
      return tell_file_clock();
    case keep_work:
      return guest::keep_work(state.setup->workspace, wire::decode<wire::KeepWork>(arguments));
    case describe_kept_work:
      return guest::describe_kept_work();
    case read_environment:
      return std::make_unique<Download>(wire::encode(state.setup->passed_variables));
    case survey_edits:
      return std::make_unique<Download>(
          wire::encode(state.setup->edits.survey(wire::decode<std::vector<std::string>>(arguments))));
  }
  throw Refusal("this sandbox is older than the server and lacks the operation; create a new experiment");
}

}  // namespace sandbox::guest

#include "guest/requests.hpp"

#include <algorithm>
#include <csignal>

#include "guest/file_clock.hpp"
#include "guest/kept_work.hpp"
#include "guest/loopback_only.hpp"
#include "guest/on_host.hpp"
#include "guest/own_files.hpp"
#include "guest/process_facts.hpp"
#include "guest/work_keeper.hpp"

namespace sandbox::guest {
namespace {

using wire::FrameType;

constexpr const char* kNoHello = "the guest has had no hello";

class Ping : public Stream {
  std::optional<Output> produce() override { return Output{FrameType::end, ""}; }
  bool keeps_awake() const override { return false; }
};

/// For a copy that is made from outside, whose reads are no command's.
class Pause : public Stream {
 public:
  explicit Pause(EditLedger& edits) : edits_(edits) {
    ::kill(-1, SIGSTOP);
    edits_.stop_watching();
  }
  ~Pause() override {
    edits_.watch_again();
    ::kill(-1, SIGCONT);
  }

  std::optional<Output> produce() override {
    return std::exchange(has_told_, true) ? std::nullopt : std::optional(chunk_or_end("paused"));
  }

 private:
  EditLedger& edits_;
  bool has_told_ = false;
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
  explicit CommandStream(std::shared_ptr<Command> command, std::uint64_t chunks_received = 0)
      : command_(std::move(command)), ticket_(command_->attach(chunks_received)) {}
  ~CommandStream() override {
    if (command_->is_reader(ticket_)) command_->detach();
  }

  void receive(const wire::Frame& frame) override {
    if (terminal_ != nullptr) terminal_->receive(frame);
    if (!command_->is_reader(ticket_)) return;
    if (frame.type == FrameType::acknowledge) command_->acknowledge();
    if (frame.type == FrameType::stop) command_->stop();
    if (frame.type == FrameType::close) command_->abandon();
  }

  std::size_t backlog() const override { return terminal_ != nullptr ? terminal_->backlog() : 0; }

  std::optional<Output> produce() override {
    if (!command_->is_reader(ticket_)) throw Refusal("another channel has taken this command over");
    return command_->next_output();
  }

 private:
  std::shared_ptr<Command> command_;
  int ticket_;
  Terminal* terminal_ = command_->is_persons() ? command_->terminal() : nullptr;
};

std::unique_ptr<Stream> download(std::string bytes) {
  return stream_from([unsent = std::move(bytes)]() mutable {
    auto chunk = unsent.substr(0, wire::kChunkBytes);
    unsent.erase(0, chunk.size());
    return chunk_or_end(std::move(chunk));
  });
}

std::unique_ptr<Stream> greet(std::string_view arguments_after_operation, GuestState& state) {
  if (wire::decode<std::uint32_t>(arguments_after_operation) != wire::kVersion) {
    throw Refusal(
        "another version of the server made this sandbox; use that version, or create a new experiment");
  }
  if (state.setup) return answer_with();
  wire::Reader arguments(arguments_after_operation);
  const auto hello = arguments.read<wire::Hello>();
  const auto share = arguments.read_or(wire::Share{});
  state.setup.emplace(
      hello, share,
      arguments.read_or(wire::Network{.has_proxy = hello.has_proxy, .no_proxy = hello.no_proxy}));
  state.is_spare = false;
  // The server may have written the workspace this moment, and a listing should stamp its files.
  if (is_on_host()) promise_later_dates();
  return answer_with(wire::kFirstHello);
}

std::shared_ptr<Command> start_command(const wire::Run& request, GuestState& state,
                                       const std::optional<wire::Window>& window, Command::Typist typist) {
  auto& setup = *state.setup;
  const auto waited = window ? nullptr : state.waiting_shell.take(request, setup);
  // Then no program remembers an address.
  if (waited || !has_children()) setup.network.proxy().entrances.forget_names();
  return waited ? waited : std::make_shared<Command>(request, setup, window, typist);
}

wire::Run read_run(wire::Reader arguments) {
  auto request = arguments.read<wire::Run>();
  request.project_variables = arguments.read_or(std::vector<std::string>());
  return request;
}

std::unique_ptr<Stream> run(wire::Reader arguments, GuestState& state,
                            const std::optional<wire::Window>& window = {}) {
  auto request = read_run(arguments);
  if (request.idle_ms > 0) state.setup->idle_limit = std::chrono::milliseconds(request.idle_ms);
  auto found = state.commands.find(request.job_id);
  if (found == state.commands.end()) {
    // No key reaches a pager, and no code for colours or the cursor is understood.
    if (window)
      request.environment.insert(request.environment.begin(),
                                 {"TERM=dumb", "PAGER=cat", "PYTHON_BASIC_REPL=1"});
    found =
        state.commands.emplace(request.job_id, start_command(request, state, window, Command::Typist::agent))
            .first;
  } else if (!found->second->is_service()) {
    throw Refusal("this command was already started");
  }
  if (found->second->is_service()) return std::make_unique<ServiceStream>(found->second);
  return std::make_unique<CommandStream>(found->second);
}

std::unique_ptr<Stream> open_terminal(wire::Reader arguments, GuestState& state) {
  auto request = arguments.read<wire::Run>();
  const auto window = arguments.read<wire::Window>();
  request.project_variables = arguments.read_or(std::vector<std::string>());
  const auto command = start_command(request, state, window, Command::Typist::person);
  state.commands.emplace("terminal " + std::to_string(++state.terminals_opened), command);
  return std::make_unique<CommandStream>(command);
}

std::unique_ptr<Stream> resume(const wire::Resume& request, GuestState& state) {
  const auto found = state.commands.find(request.job_id);
  if (found == state.commands.end()) {
    throw Refusal("the sandbox no longer has this command; run it again", wire::Failure::Kind::missing);
  }
  return std::make_unique<CommandStream>(found->second, request.chunks_received);
}

std::unique_ptr<Stream> list(wire::Reader arguments, GuestState& state) {
  static const Workspace root;
  const auto& setup = state.setup;
  auto request = arguments.read<wire::List>();
  const auto tree = request.tree;
  ListExtras extras{arguments.read_or(false), arguments.read_or(std::vector<std::uint64_t>())};
  const bool is_alone = state.is_alone();
  extras.heeds_mappings = !is_alone;
  if (tree == wire::Tree::root) return start_list(root, std::move(request), std::move(extras));
  if (!setup) throw Refusal(kNoHello);
  if (tree == wire::Tree::kept) return start_kept_list(request);
  if (tree == wire::Tree::workspace) {
    extras.times = &setup->times;
    if (!extras.fingerprints.empty() && state.quiet_folders.is_watching() && is_alone) {
      state.quiet_folders.catch_up(setup->workspace);
      extras.quiet = &state.quiet_folders;
    }
    state.quiet_folders.wish_for(request.folders);
  }
  return start_list(setup->tree(tree), std::move(request), std::move(extras));
}

std::unique_ptr<Stream> type(const wire::Typing& typing, GuestState& state) {
  const auto found = state.commands.find(typing.job_id);
  if (found == state.commands.end() || found->second->terminal() == nullptr)
    throw Refusal("the job has ended");
  found->second->terminal()->type(typing);
  return answer_with();
}

std::vector<std::uint16_t> ports_of(const std::string& job_id, const GuestState& state) {
  if (job_id.empty()) return listening_ports(std::nullopt);
  const auto found = state.commands.find(job_id);
  return listening_ports(found == state.commands.end() ? std::set<pid_t>() : found->second->processes());
}

std::vector<std::string> strays_in(const GuestState& state) {
  auto strays = all_descendants();
  for (const auto& [id, command] : state.commands) {
    for (const pid_t pid : command->processes()) strays.erase(pid);
  }
  return command_lines(strays);
}

std::unique_ptr<Stream> kill_commands(GuestState& state) {
  std::vector<std::shared_ptr<Command>> killed;
  for (const auto& [id, command] : state.commands) {
    if (command->is_service() || command->is_persons()) continue;
    command->abandon();
    killed.push_back(command);
  }
  return stream_from([killed] {
    return std::ranges::all_of(killed, &Command::has_ended) ? std::optional(chunk_or_end("")) : std::nullopt;
  });
}

/// A walk may miss a process that keeps forking, so only the kernel can say that none is left.
std::unique_ptr<Stream> kill_strays() {
  return stream_from([deadline = Clock::now() + std::chrono::seconds(30)]() -> std::optional<Stream::Output> {
    if (!has_children()) return chunk_or_end("");
    if (Clock::now() > deadline) throw Refusal("some have outlasted a kill; create a new experiment");
    kill_descendants();
    return std::nullopt;
  });
}

std::unique_ptr<Stream> confirm_loopback_only() {
  if (!keeps_to_loopback()) throw Refusal("the kernel cannot keep it to the loopback");
  return answer_with();
}

/// The operations that tell which files a test run has used, or keep that true while a copy is made.
std::unique_ptr<Stream> follow_use(wire::Operation operation, std::string_view arguments, Setup& setup,
                                   GuestState& state) {
  using enum wire::Operation;
  switch (operation) {
    case set_tripwires: {
      wire::Reader reader(arguments);
      const auto job_id = reader.read<std::string>();
      state.tripwires.set(setup.workspace, job_id, reader.read<std::vector<std::string>>());
      return answer_with();
    }
    case take_tripwires:
      return download(
          wire::encode(state.tripwires.take(setup.workspace, wire::decode<std::string>(arguments))));
    case survey_edits:
      return download(wire::encode(setup.edits.survey(wire::decode<std::vector<std::string>>(arguments))));
    case forget_edits:
      setup.edits.forget();
      return answer_with();
    case keep_edits:
      setup.edits.keep(wire::decode<std::vector<std::string>>(arguments));
      return answer_with();
    case pause:
      return std::make_unique<Pause>(setup.edits);
    case save_times:
      setup.times.save();
      return answer_with();
    case send_own_files:
      if (!state.is_alone()) throw Refusal("a program is running");
      return start_sending_own_files(wire::decode<wire::OwnFiles>(arguments), setup.edits);
    case count_starts:
      state.starts.begin(wire::decode<std::string>(arguments), {"/tmp", setup.workspace.absolute("")});
      return answer_with();
    case take_starts:
      return download(wire::encode(state.starts.take(wire::decode<std::string>(arguments))));
    default:
      throw Refusal(wire::kUnknownOperation);
  }
}

std::unique_ptr<Stream> serve_as_spare(wire::Operation operation, std::string_view arguments,
                                       GuestState& state) {
  using enum wire::Operation;
  if (operation == stock) return start_stocking(state.stock, wire::decode<wire::Stocking>(arguments));
  if (operation == take_own_files) {
    if (state.setup) throw Refusal("it is in use");
    return start_taking_own_files();
  }
  state.is_spare = !state.setup;
  return answer_with();
}

bool is_among(wire::Operation operation, std::initializer_list<wire::Operation> some) {
  return std::ranges::count(some, operation) > 0;
}

/// Ends the shortcuts that `operation` cannot do with.
void prepare_for(wire::Operation operation, GuestState& state) {
  using enum wire::Operation;
  if (!is_among(operation, {ping, list, file_clock, keep_work, expect, forget_edits, leave}))
    await_promised_tick();
  if (!is_among(operation, {ping, list, read, write, run, stay_awake, file_clock, keep_work, leave}))
    state.waiting_shell.dismiss();
  // It may hold what this experiment is not to see, and a program could reach it through /proc.
  if (is_among(operation, {run, run_on_terminal, open_terminal, expect})) state.stock.clear();
}

}  // namespace

bool GuestState::is_alone() const {
  const auto processes = std::ranges::count_if(names_in("/proc"), [this](const std::string& name) {
    return std::isdigit(name[0]) != 0 && std::ranges::count(relays, std::stoi(name)) == 0;
  });
  // A waiting shell has a supervisor.
  return processes == (waiting_shell.is_waiting() ? 3 : 1);
}

std::unique_ptr<Stream> open_stream(std::string_view payload, GuestState& state) {
  using enum wire::Operation;
  const auto operation = wire::decode<wire::Operation>(payload);
  const auto arguments = payload.substr(sizeof operation);
  const bool needs_hello = !is_among(operation, {hello, ping, stand_by, list, stock, take_own_files});
  auto& setup = state.setup;
  if (needs_hello && !setup) throw Refusal(kNoHello);
  prepare_for(operation, state);
  switch (operation) {
    case hello:
      return greet(arguments, state);
    case ping:
      return std::make_unique<Ping>();
    case stand_by:
    case stock:
    case take_own_files:
      return serve_as_spare(operation, arguments, state);
    case run:
      return guest::run(wire::Reader(arguments), state);
    case resume:
      return guest::resume(wire::decode<wire::Resume>(arguments), state);
    case kill_commands:
      return guest::kill_commands(state);
    case expect:
      state.waiting_shell.expect(read_run(wire::Reader(arguments)));
      return answer_with();
    case list:
      return guest::list(wire::Reader(arguments), state);
    case read: {
      const auto request = wire::decode<wire::Read>(arguments);
      if (request.tree == wire::Tree::kept) return start_kept_read(request);
      return start_read(setup->tree(request.tree), setup->edits, request);
    }
    case write:
      return start_write(setup->workspace, setup->edits, wire::decode<wire::Write>(arguments).path);
    case unpack:
      return start_unpack(setup->workspace, setup->edits, state.stock,
                          !arguments.empty() && wire::decode<bool>(arguments));
    case leave:
      state.is_leaving = true;
      return answer_with();
    case stay_awake:
      return answer_with();
    case check_user:
      usable_account(wire::decode<std::string>(arguments));
      return answer_with();
    case open_terminal:
      return guest::open_terminal(wire::Reader(arguments), state);
    case listen:
      return start_listen(setup->network.proxy(), wire::decode<bool>(arguments));
    case accept:
      return start_accept(setup->network.proxy(), wire::decode<std::uint32_t>(arguments));
    case connect:
      return start_connect(wire::decode<std::uint16_t>(arguments));
    case file_clock:
      return tell_file_clock(state);
    case keep_work:
      return guest::keep_work(state, wire::decode<wire::KeepWork>(arguments));
    case describe_kept_work:
      return guest::describe_kept_work();
    case read_environment:
      return download(wire::encode(setup->passed_variables));
    case set_tripwires:
    case take_tripwires:
    case survey_edits:
    case forget_edits:
    case keep_edits:
    case count_starts:
    case take_starts:
    case pause:
    case save_times:
    case send_own_files:
      return follow_use(operation, arguments, *setup, state);
    case pass_environment:
      setup->pass(wire::decode<std::vector<std::string>>(arguments));
      return answer_with();
    case configure_network:
      setup->network.configure(wire::decode<wire::Network>(arguments));
      return answer_with();
    case kill_strays:
      return guest::kill_strays();
    case run_on_terminal:
      return guest::run(wire::Reader(arguments), state, wire::Window{.rows = 1000, .columns = 200});
    case type:
      return guest::type(wire::decode<wire::Typing>(arguments), state);
    case list_ports:
      return download(wire::encode(ports_of(wire::decode<std::string>(arguments), state)));
    case list_strays:
      return download(wire::encode(strays_in(state)));
    case meet_neighbours:
      setup->network.neighbours().meet(wire::decode<wire::Neighbours>(arguments));
      return answer_with();
    case count_oom_kills:
      return download(wire::encode(std::int64_t{guest::count_oom_kills()}));
    case check_loopback_only:
      return confirm_loopback_only();
  }
  throw Refusal(wire::kUnknownOperation);
}

}  // namespace sandbox::guest

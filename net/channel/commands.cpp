#include "net/channel/commands.hpp"

#include "core/base/byte_size.hpp"
#include "core/model/shell_script.hpp"

namespace sandbox::net {
namespace {

using wire::FrameType;
using wire::Operation;

wire::Run request_for(const Job& job) {
  return {.job_id = job.id,
          .script = job.argv.empty() ? script_for(job) : "",
          .argv = job.argv,
          // An older guest takes a service's as it stands.
          .workdir = job.is_lasting() && job.workdir.empty() ? "." : job.workdir,
          .date_precisely = job.kind == JobKind::test,
          .input = job.input,
          .user = job.user,
          .is_service = job.is_lasting(),
          .is_test_run = job.kind == JobKind::test,
          .environment = job.launch.environment,
          .is_login_shell = job.launch.is_login_shell,
          .idle_ms = job.launch.idle_limit.count()};
}

void deliver(const CommandEvents& events, wire::Frame frame) {
  if (frame.type == FrameType::data || frame.type == FrameType::error_data) {
    events.output(frame.type == FrameType::data ? OutputStream::out : OutputStream::err,
                  std::move(frame.payload));
  } else if (frame.type == FrameType::gap) {
    const auto gap = wire::decode<wire::Gap>(frame.payload);
    events.gap(gap.is_error_output ? OutputStream::err : OutputStream::out, gap.bytes);
  } else if (frame.type == FrameType::end) {
    const auto exit = wire::decode<wire::Exit>(frame.payload);
    events.ended(CommandExit{.code = exit.code,
                             .oom_killed = exit.oom_killed,
                             .usage = {exit.cpu_ms, exit.peak_memory_kib * kKiB},
                             .started_at_ns = exit.started_at_ns,
                             .ended_at_ns = exit.ended_at_ns,
                             .was_stopped = exit.was_stopped});
  } else if (frame.type == FrameType::failed) {
    events.ended(tl::unexpected<Error>(refused("run the command", read_failure(frame.payload).message)));
  }
}

template <class Interface>
class Handle : public Interface {
 public:
  Handle(std::shared_ptr<Channel> channel, std::string_view request, Channel::Listener listener)
      : channel_(std::move(channel)), stream_(channel_->open(request, std::move(listener))) {}
  Handle(std::shared_ptr<Channel> channel, std::string_view request, const CommandEvents& events)
      : Handle(std::move(channel), request,
               Channel::Listener{std::bind_front(deliver, events), events.disconnected}) {}
  ~Handle() override { send(FrameType::close); }

  void acknowledge() override { send(FrameType::acknowledge); }
  void stop() override { send(FrameType::stop); }

 protected:
  void send(FrameType type, std::string payload = {}) { channel_->send(type, stream_, std::move(payload)); }

 private:
  std::shared_ptr<Channel> channel_;
  std::uint32_t stream_;
};

class TerminalHandle : public Handle<Terminal> {
 public:
  using Count = std::shared_ptr<std::atomic<std::size_t>>;

  TerminalHandle(std::shared_ptr<Channel> channel, const TerminalWish& wish, const CommandEvents& events,
                 const Count& unacknowledged)
      : Handle(std::move(channel),
               wire::encode(Operation::open_terminal, request_for(wish.job),
                            on_wire(wish.window.value_or(WindowSize{})), wish.job.launch.project_variables),
               Channel::Listener{std::bind_front(receive, unacknowledged, wish.input_taken, events),
                                 events.disconnected}),
        unacknowledged_(unacknowledged) {}

  bool has_room() const override { return *unacknowledged_ < wire::kWindow; }
  void write(std::string input) override {
    ++*unacknowledged_;
    send(FrameType::data, std::move(input));
  }
  void end_input() override { send(FrameType::end); }
  void resize(WindowSize window) override { send(FrameType::resize, wire::encode(on_wire(window))); }

 private:
  static wire::Window on_wire(WindowSize window) { return {window.rows, window.columns}; }

  static void receive(const Count& unacknowledged, const std::function<void()>& input_taken,
                      const CommandEvents& events, wire::Frame frame) {
    if (frame.type == FrameType::gap) throw wire::Malformed("a gap in a terminal's output");
    if (frame.type != FrameType::acknowledge) return deliver(events, std::move(frame));
    if (*unacknowledged == 0) throw wire::Malformed("an acknowledgement of nothing");
    --*unacknowledged;
    input_taken();
  }

  Count unacknowledged_;
};

}  // namespace

std::unique_ptr<RunningCommand> run_command(std::shared_ptr<Channel> channel, const Job& job,
                                            const CommandEvents& events) {
  const auto request =
      wire::encode(job.kind == JobKind::interactive ? Operation::run_on_terminal : Operation::run,
                   request_for(job), job.launch.project_variables);
  return std::make_unique<Handle<RunningCommand>>(std::move(channel), request, events);
}

void expect_command(std::shared_ptr<Channel> channel, const Job& job) {
  const Exchange unawaited(std::move(channel),
                           wire::encode(Operation::expect, request_for(job), job.launch.project_variables));
}

std::unique_ptr<RunningCommand> resume_command(std::shared_ptr<Channel> channel, const wire::Resume& place,
                                               const CommandEvents& events) {
  return std::make_unique<Handle<RunningCommand>>(std::move(channel), wire::encode(Operation::resume, place),
                                                  events);
}

std::shared_ptr<Terminal> open_terminal(std::shared_ptr<Channel> channel, const TerminalWish& wish,
                                        const CommandEvents& events) {
  return std::make_shared<TerminalHandle>(std::move(channel), wish, events,
                                          std::make_shared<std::atomic<std::size_t>>());
}

}  // namespace sandbox::net

#include "net/guest_client.hpp"

#include <mutex>

#include <fmt/format.h>

#include "core/base/paths.hpp"
#include "core/model/run.hpp"
#include "core/policy/hosts.hpp"
#include "core/policy/paths.hpp"
#include "net/channel/commands.hpp"
#include "net/channel/exchange.hpp"
#include "net/channel/listing.hpp"
#include "net/channel/own_files.hpp"
#include "net/channel/tree_upload.hpp"
#include "net/channel/tunnel.hpp"
#include "net/egress/proxy.hpp"

namespace sandbox::net {
namespace {

using wire::Operation;
using FailureKind = wire::Failure::Kind;

wire::Network network_on_wire(const GuestNetwork& network) {
  wire::Network sent{.version = network.version,
                     .has_proxy = network.has_proxy,
                     .no_proxy = own_names(network.hosts),
                     .hosts = network.hosts,
                     .resolves_any_name = network.resolves_any_name,
                     .authorities = network.authorities,
                     .variables = network.variables};
  if (network.is_offline) {
    // Installers would otherwise retry for over a minute, or fail though they have all that they need.
    sent.default_environment = {"npm_config_fetch_retries=0",
                                "PIP_RETRIES=0",
                                "CARGO_NET_RETRY=0",
                                "CARGO_NET_OFFLINE=true",
                                "UV_OFFLINE=1",
                                "GOPROXY=off",
                                "MAVEN_ARGS=-o"};
  }
  return sent;
}

class GuestClient : public Guest {
 public:
  GuestClient(std::shared_ptr<Channel> channel, std::string top, wire::Tree tree, std::string listed_top = "")
      : channel_(std::move(channel)), top_(std::move(top)), tree_(tree), listed_top_(std::move(listed_top)) {}

  std::shared_ptr<FileTree> artifacts() override {
    return std::make_shared<GuestClient>(channel_, kArtifactsPath, wire::Tree::artifacts);
  }

  std::shared_ptr<FileTree> root() override {
    return std::make_shared<GuestClient>(channel_, "/", wire::Tree::root);
  }

  bool is_connected() const override { return channel_->is_connected(); }
  void disconnect() override { channel_->disconnect(); }

  std::unique_ptr<RunningCommand> run(const Job& job, CommandEvents events) override {
    return run_command(channel_, job, events);
  }

  void expect(const Job& job) override { expect_command(channel_, job); }

  std::shared_ptr<Terminal> open_terminal(const TerminalWish& wish, CommandEvents events) override {
    return net::open_terminal(channel_, wish, events);
  }

  std::unique_ptr<RunningCommand> resume(const std::string& job_id, std::uint64_t chunks_received,
                                         CommandEvents events) override {
    return resume_command(channel_, {job_id, chunks_received}, events);
  }

  void serve_proxy(const ProxyTerms& terms) override {
    std::call_once(proxy_started_, [&] { net::serve_proxy(channel_, terms); });
  }

  void forward(Descriptor socket, std::uint16_t port, std::function<void()> refused) override {
    const auto closed = [refused = std::move(refused)](const std::optional<wire::Failure>& failure) {
      if (failure && failure->kind == FailureKind::missing) refused();
    };
    channel_->io().post(
        [channel = channel_, held = std::make_shared<Descriptor>(std::move(socket)), port, closed] {
          Tunnel::open(channel, wire::encode(Operation::connect, port), closed)->join(std::move(*held));
        });
  }

  std::vector<std::string> read_environment() override {
    constexpr const char* kAction = "tell its variables";
    auto variables = download<std::vector<std::string>>(wire::encode(Operation::read_environment), kAction);
    if (!variables) throw refused(kAction, variables.error().message);
    return std::move(*variables);
  }

  void pass_environment(const std::vector<std::string>& variables) override {
    Exchange(channel_, wire::encode(Operation::pass_environment, variables))
        .expect_success("take its variables");
  }

  bool configure_network(const GuestNetwork& network) override {
    const auto failure =
        Exchange(channel_, wire::encode(Operation::configure_network, network_on_wire(network))).finish();
    if (failure && failure->message != wire::kUnknownOperation)
      throw refused("set up its network", failure->message);
    return !failure;
  }

  void kill_strays() override {
    Exchange(channel_, wire::encode(Operation::kill_strays)).expect_success("end its processes");
  }

  void forget_edits() override {
    Exchange(channel_, wire::encode(Operation::forget_edits)).expect_success("forget its edits");
  }

  std::vector<EditedFile> survey_edits(const std::vector<std::string>& paths) override {
    auto edited = download<std::vector<wire::Edited>>(wire::encode(Operation::survey_edits, paths),
                                                      "tell which edits were read");
    std::vector<EditedFile> files;
    if (!edited) {
      // A guest that is older than this operation cannot tell.
      for (const auto& path : paths) files.push_back({.path = path});
      return files;
    }
    using enum EditedFile::Use;
    for (auto& file : *edited) {
      const auto use = file.use == wire::Edited::Use::read      ? read
                       : file.use == wire::Edited::Use::unread  ? unread
                       : file.use == wire::Edited::Use::deleted ? deleted
                                                                : unknown;
      files.push_back({std::move(file.path), use, file.changed_ns});
    }
    return files;
  }

  // An older guest lacks these two, and is judged without them.
  void keep_edits(const std::vector<std::string>& paths) override {
    Exchange(channel_, wire::encode(Operation::keep_edits, paths)).finish();
  }
  void save_times() override { Exchange(channel_, wire::encode(Operation::save_times)).finish(); }

  void set_tripwires(const std::string& job_id, const std::vector<std::string>& paths) override {
    // If it fails, so does the taking.
    Exchange(channel_, wire::encode(Operation::set_tripwires, job_id, paths)).finish();
  }

  std::optional<std::vector<std::string>> take_tripwires(const std::string& job_id) override {
    auto opened = download<std::vector<std::string>>(wire::encode(Operation::take_tripwires, job_id),
                                                     "tell which files were opened");
    return opened ? std::optional(std::move(*opened)) : std::nullopt;
  }

  void type(const std::string& job_id, const JobInput& input) override {
    const wire::Typing typing{job_id, input.text, input.is_end, input.signal};
    Exchange(channel_, wire::encode(Operation::type, typing)).expect_success("take the input");
  }

  std::vector<std::uint16_t> list_ports(const std::string& job_id) override {
    using Ports = std::vector<std::uint16_t>;
    return download<Ports>(wire::encode(Operation::list_ports, job_id), "list its ports").value_or(Ports());
  }

  std::vector<std::string> list_strays() override {
    return download<std::vector<std::string>>(wire::encode(Operation::list_strays), "list its processes")
        .value_or(std::vector<std::string>());
  }

  void meet_services(const std::vector<SideService>& services, const SideService* own) override {
    wire::Neighbours all;
    for (const auto& service : services) {
      all.host_names.push_back(service.name);
      std::ranges::copy(service.aliases, std::back_inserter(all.host_names));
    }
    for (const auto& port : own != nullptr ? own->ports : std::vector<SideService::Port>()) {
      if (port.published != port.target) all.bridges.push_back({port.published, port.target});
    }
    Exchange(channel_, wire::encode(Operation::meet_neighbours, all)).expect_success("reach the services");
  }

  bool keeps_to_loopback() override {
    return !Exchange(channel_, wire::encode(Operation::check_loopback_only)).finish();
  }

  std::int64_t count_oom_kills() override {
    return download<std::int64_t>(wire::encode(Operation::count_oom_kills), "tell of its memory").value_or(0);
  }

  void count_starts(const std::string& job_id) override {
    Exchange(channel_, wire::encode(Operation::count_starts, job_id)).finish();
  }

  std::vector<ProgramUse> take_starts(const std::string& job_id) override {
    using Uses = std::vector<wire::ProgramUse>;
    const auto told =
        download<Uses>(wire::encode(Operation::take_starts, job_id), "tell which programs were started");
    std::vector<ProgramUse> programs;
    for (auto& it : told.value_or(Uses())) programs.push_back({std::move(it.path), it.starts, it.reads});
    return programs;
  }

  std::optional<std::int64_t> file_clock_ns() override try {
    Exchange exchange(channel_, wire::encode(Operation::file_clock));
    return exchange.finish() ? std::nullopt : std::optional(wire::decode<std::int64_t>(exchange.result()));
  } catch (const wire::Malformed&) {
    // A look must go on without it.
    return std::nullopt;
  }

  void keep_work_since(std::int64_t time_ns, std::int64_t most_bytes) override {
    Exchange(channel_, wire::encode(Operation::keep_work, wire::KeepWork{time_ns, most_bytes}))
        .expect_success("note what is saved");
  }

  std::optional<KeptWork> kept_work() override try {
    Exchange exchange(channel_, wire::encode(Operation::describe_kept_work));
    if (exchange.finish()) return std::nullopt;
    const auto about = wire::decode<wire::KeptWork>(exchange.result());
    return KeptWork{std::make_shared<GuestClient>(channel_, top_, wire::Tree::kept), about.since_ns,
                    about.is_final};
  } catch (const wire::Malformed& error) {
    throw refused("describe what it kept", error.what());
  }

  void stay_awake() override {
    Exchange(channel_, wire::encode(Operation::stay_awake)).expect_success("answer");
  }

  std::optional<std::string> check_user(const std::string& user) override {
    const auto failure = Exchange(channel_, wire::encode(Operation::check_user, user)).finish();
    return failure ? std::optional(failure->message) : std::nullopt;
  }

  OwnFiles read_own_files(const OwnFilesWish& wish) override { return download_own_files(channel_, wish); }

  bool leave() override try {
    Exchange exchange(channel_, wire::encode(Operation::leave));
    return exchange.ends_within(std::chrono::milliseconds(100)) && !exchange.finish();
  } catch (const Error&) {
    return false;
  }

  void kill_commands() override {
    Exchange(channel_, wire::encode(Operation::kill_commands)).expect_success("end its commands");
  }

  std::int64_t list(const std::vector<std::string>& folders,
                    const std::function<void(FileInfo)>& found) override {
    return list_folders(channel_, {tree_, listed_top_, folders, {}, found});
  }

  std::int64_t list_changes(const std::vector<std::string>& folders,
                            const std::vector<std::uint64_t>& fingerprints,
                            const std::function<void(FileInfo)>& found,
                            const std::function<void(std::size_t)>& unchanged) override {
    return list_folders(channel_, {tree_, listed_top_, folders, fingerprints, found, unchanged});
  }

  std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                             const ByteSink& sink) override {
    Exchange exchange(
        channel_, wire::encode(Operation::read, wire::Read{path, links == Links::follow, max_bytes, tree_}));
    std::int64_t received = 0;
    while (const auto chunk = exchange.download()) {
      received += std::ssize(*chunk);
      if (received > max_bytes) return Unread{Unread::too_large, received};
      sink(*chunk);
    }
    const auto failure = exchange.finish();
    if (!failure) return std::nullopt;
    if (failure->kind == FailureKind::missing) return Unread{Unread::missing};
    if (failure->kind == FailureKind::folder) return Unread{.reason = Unread::folder, .path = failure->path};
    if (failure->kind == FailureKind::not_a_file) return Unread{Unread::not_a_file};
    if (failure->kind == FailureKind::too_large) return Unread{Unread::too_large, failure->size};
    throw file_error("read", path, *failure);
  }

  void write(const std::string& path, std::string_view content) override {
    const bool is_one_chunk = !content.empty() && content.size() <= wire::kChunkBytes;
    Exchange exchange(channel_, wire::encode(Operation::write, wire::Write{path}),
                      is_one_chunk ? std::optional(content) : std::nullopt);
    if (!is_one_chunk) {
      exchange.upload_all(content);
      exchange.end_upload();
    }
    if (const auto failure = exchange.finish()) throw file_error("write", path, *failure);
  }

  void unpack(IfWritten if_written, const std::function<void(TreeSink&)>& produce) override {
    upload_tree(channel_, if_written, produce);
  }

 private:
  template <class T>
  tl::expected<T, wire::Failure> download(std::string_view request, const std::string& action) try {
    Exchange exchange(channel_, request);
    std::string bytes;
    while (const auto chunk = exchange.download()) {
      bytes += *chunk;
      if (bytes.size() > 2 * wire::kMaxPayloadBytes) throw wire::Malformed("its answer is too long");
    }
    if (auto failure = exchange.finish()) return tl::unexpected<wire::Failure>(std::move(*failure));
    return wire::decode<T>(bytes);
  } catch (const wire::Malformed& error) {
    throw refused(action, error.what());
  }

  Error file_error(std::string_view verb, const std::string& path, const wire::Failure& failure) const {
    if (failure.kind == FailureKind::outside_workspace) return outside_workspace(path, top_);
    return refused(fmt::format("{} '{}'", verb, path), failure.message, {{"path", join_path(top_, path)}});
  }

  std::shared_ptr<Channel> channel_;
  std::string top_;
  wire::Tree tree_;
  /// As `ListingWish::top`.
  std::string listed_top_;
  std::once_flag proxy_started_;
};

}  // namespace

Greeting greet_guest(IoThread& io, std::shared_ptr<Duplex> duplex, const SandboxRef& ref,
                     const Environment& environment) {
  return greet_guest(Channel::start(io, std::move(duplex)), ref, environment);
}

Greeting greet_guest(const std::shared_ptr<Channel>& channel, const SandboxRef& ref,
                     const Environment& environment) {
  const auto mode = ref.network_mode;
  const auto network = network_on_wire({.has_proxy = goes_through_proxy(mode, ref.base_image),
                                        .is_offline = mode == NetworkMode::none,
                                        .hosts = ref.allowed_hosts});
  wire::Hello hello{.workspace = ref.workspace_path,
                    // It would be given the whole file system.
                    .user = ref.is_service() ? "" : ref.sandbox->user,
                    .default_environment = network.default_environment,
                    .idle_ms = ref.idle_limit.count(),
                    .artifacts = ref.identifier ? kArtifactsPath : "",
                    .has_proxy = network.has_proxy,
                    .no_proxy = network.no_proxy};
  for (const auto& [name, value] : environment) {
    hello.environment.push_back(fmt::format("{}={}", name, value));
  }
  // Or what Python prints stays in its buffer, unseen by wait_for and lost at a timeout.
  hello.default_environment.emplace_back("PYTHONUNBUFFERED=1");
  // Or tools read text as ASCII. An image's own LANG, LC_CTYPE or LC_ALL wins.
  hello.default_environment.emplace_back("LANG=C.UTF-8");
  const wire::Share share{.cores = static_cast<std::uint32_t>(std::ceil(ref.limits.cpu))};
  const auto answer =
      Exchange(channel, wire::encode(Operation::hello, hello, share, network)).expect_success("start");
  return {std::make_shared<GuestClient>(channel, ref.workspace_path, wire::Tree::workspace),
          answer == wire::kFirstHello};
}

std::shared_ptr<Channel> hold_guest(IoThread& io, std::shared_ptr<Duplex> duplex) {
  auto channel = Channel::start(io, std::move(duplex));
  Exchange(channel, wire::encode(Operation::stand_by)).expect_success("start");
  return channel;
}

std::shared_ptr<FileTree> list_ungreeted(const std::shared_ptr<Channel>& channel, const std::string& folder) {
  return std::make_shared<GuestClient>(channel, folder, wire::Tree::root, folder.substr(1));
}

std::shared_ptr<void> pause_guest(const std::shared_ptr<Channel>& channel) {
  auto pause = std::make_shared<Exchange>(channel, wire::encode(Operation::pause));
  if (!pause->download()) pause->expect_success("pause");
  return pause;
}

bool answers_within(const std::shared_ptr<Channel>& channel, std::chrono::milliseconds patience) {
  return Exchange(channel, wire::encode(Operation::ping)).ends_within(patience);
}

}  // namespace sandbox::net

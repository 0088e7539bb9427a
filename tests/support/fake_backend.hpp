#pragma once

#include <deque>
#include <map>

#include "core/backend/backend.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::testing {

/// A command that does only what the test makes it do.
struct FakeCommand {
  std::string text;
  CommandEvents events;
  std::optional<std::uint64_t> resumed_after;
  int acknowledged = 0;
  bool stopped = false;
  bool dropped = false;
  /// As the guest got it. Empty for a command that was resumed.
  Job job;

  void print(const std::string& bytes, OutputStream stream = OutputStream::out) const {
    events.output(stream, bytes);
  }
  void exit(int code) const { events.ended(CommandExit{.code = code}); }
};

/// A workspace in memory. Nothing blocks, so it runs under the test scheduler.
class FakeGuest : public Guest {
 public:
  struct File {
    FileInfo info;
    std::string content;
  };

  std::map<std::string, File> files;
  std::shared_ptr<FakeGuest> artifact_tree;
  std::deque<std::shared_ptr<FakeCommand>> commands;
  /// What its sandbox was made with.
  Environment environment;
  bool connected = true;
  /// Makes `run` throw what no actor expects.
  bool has_bug = false;
  int kills = 0;
  int reads = 0;

  std::shared_ptr<FileTree> artifacts() override {
    if (!artifact_tree) artifact_tree = std::make_shared<FakeGuest>();
    return artifact_tree;
  }
  std::shared_ptr<FileTree> root() override { return std::make_shared<FakeGuest>(); }
  bool is_connected() const override { return connected; }
  std::unique_ptr<RunningCommand> run(const Job& job, CommandEvents events) override;
  std::unique_ptr<RunningCommand> resume(const std::string& job_id, std::uint64_t chunks_received,
                                         CommandEvents events) override;
  std::shared_ptr<Terminal> open_terminal(const TerminalWish& /*wish*/, CommandEvents /*events*/) override {
    throw Error(ErrorCode::unsupported, "A workspace in memory has no terminal.");
  }
  void serve_proxy(const ProxyTerms& /*terms*/) override {}
  void forward(Descriptor /*socket*/, std::uint16_t /*port*/, std::function<void()> refused) override {
    refused();
  }
  std::vector<std::string> read_environment() override { return {}; }
  void disconnect() override { connected = false; }
  void stay_awake() override {}
  std::optional<std::string> check_user(const std::string& /*user*/) override { return std::nullopt; }
  void kill_commands() override { ++kills; }
  std::int64_t list(const std::vector<std::string>& folders,
                    const std::function<void(FileInfo)>& found) override;
  std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                             const ByteSink& sink) override;
  void write(const std::string& path, std::string_view content) override;
  void unpack(IfWritten if_written, const std::function<void(TreeSink&)>& produce) override;

 private:
  std::int64_t clock_ = 0;
};

class FakeBackend : public Backend,
                    public PullsImages,
                    public SavesSnapshots,
                    public MeasuresDisk,
                    public KeepsWork,
                    public FindsByLabel {
 public:
  std::vector<EngineObject> objects;
  /// By experiment id.
  std::map<std::string, std::shared_ptr<FakeGuest>> guests;
  /// The error that each named method throws.
  std::map<std::string, Error> failures;
  std::optional<std::string> restarted_after;
  /// That of the sandboxes it makes.
  std::string fingerprint;
  /// Who commands run as in the sandboxes it makes.
  std::string user;
  /// What each sandbox has on disk. Nothing stands for one that has stopped.
  std::optional<DiskUse> disk;
  /// What any sandbox has left for after its container.
  std::optional<KeptWork> kept;
  int stops = 0;
  int calls = 0;

  Health health() override;
  void ensure_image(const std::string& image, const ProgressSink& progress) override;
  NewSandbox create(const SandboxSpec& spec) override;
  Connection connect(const SandboxRef& ref, IfStopped if_stopped) override;
  void read_kept_work(const SandboxRef& /*ref*/, const std::function<void(const KeptWork&)>& read) override {
    enter("read_kept_work");
    if (kept) read(*kept);
  }
  SavedSnapshot save_snapshot(const SandboxRef& ref, const std::string& snapshot_id) override;
  bool has_lost(const Snapshot& /*snapshot*/) override { return false; }
  std::optional<DiskUse> measure_disk(const SandboxRef& /*ref*/, bool /*with_volumes*/) override {
    return disk;
  }
  void stop(const SandboxRef& /*ref*/) override { ++stops; }
  std::vector<EngineObject> list(const std::optional<std::string>& experiment_id) override;
  std::vector<EngineObject> list_labelled(const std::optional<std::string>& identifier) override;
  void remove(const EngineObject& object) override;

 private:
  void enter(const std::string& method);
};

}  // namespace sandbox::testing

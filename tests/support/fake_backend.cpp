#include "tests/support/fake_backend.hpp"

#include <algorithm>

#include "core/base/paths.hpp"

namespace sandbox::testing {
namespace {

class Handle : public RunningCommand {
 public:
  explicit Handle(std::shared_ptr<FakeCommand> command) : command_(std::move(command)) {}
  ~Handle() override { command_->dropped = true; }
  void acknowledge() override { ++command_->acknowledged; }
  void stop() override { command_->stopped = true; }

 private:
  std::shared_ptr<FakeCommand> command_;
};

class Unpacker : public TreeSink {
 public:
  explicit Unpacker(FakeGuest& guest) : guest_(guest) {}
  void add(const FileInfo& info) override {
    current_ = &(guest_.files[info.path] = {info, ""});
    current_->info.stamp = -1;
  }
  void write(std::string_view bytes) override { current_->content += bytes; }
  void remove(const std::string& path) override { guest_.files.erase(path); }

 private:
  FakeGuest& guest_;
  FakeGuest::File* current_ = nullptr;
};

}  // namespace

std::unique_ptr<RunningCommand> FakeGuest::run(const Job& job, CommandEvents events) {
  if (has_bug) throw std::logic_error("a planted bug");
  // A worker waits for the command that fetches a test job's report, and no test could end it meanwhile.
  if (job.id.ends_with("-report")) {
    events.ended(CommandExit{});
    return std::make_unique<Handle>(std::make_shared<FakeCommand>());
  }
  return std::make_unique<Handle>(commands.emplace_back(std::make_shared<FakeCommand>(
      FakeCommand{.text = job.command, .events = std::move(events), .job = job})));
}

std::unique_ptr<RunningCommand> FakeGuest::resume(const std::string& job_id, std::uint64_t chunks_received,
                                                  CommandEvents events) {
  return std::make_unique<Handle>(commands.emplace_back(
      std::make_shared<FakeCommand>(FakeCommand{job_id, std::move(events), chunks_received})));
}

std::int64_t FakeGuest::list(const std::vector<std::string>& folders,
                             const std::function<void(FileInfo)>& found) {
  for (const auto& [path, file] : files) {
    if (std::ranges::find(folders, parent_of(path)) != folders.end()) found(file.info);
  }
  return 0;
}

std::optional<Unread> FakeGuest::read(const std::string& path, Links /*links*/, std::int64_t max_bytes,
                                      const ByteSink& sink) {
  ++reads;
  if (!files.contains(path)) return Unread{Unread::missing};
  if (files.at(path).info.kind == FileKind::folder) return Unread{.reason = Unread::folder, .path = path};
  const auto& content = files.at(path).content;
  if (std::ssize(content) > max_bytes) return Unread{Unread::too_large, std::ssize(content)};
  sink(content);
  return std::nullopt;
}

void FakeGuest::write(const std::string& path, std::string_view content) {
  for (std::string folder(parent_of(path)); !folder.empty(); folder.resize(parent_of(folder).size())) {
    files.try_emplace(folder, File{{.path = folder, .kind = FileKind::folder}, ""});
  }
  ++clock_;
  files[path] = {
      {.path = path, .permissions = 0644, .size = std::ssize(content), .changed_ns = clock_, .stamp = clock_},
      std::string(content)};
}

void FakeGuest::unpack(IfWritten /*if_written*/, const std::function<void(TreeSink&)>& produce) {
  Unpacker unpacker(*this);
  produce(unpacker);
}

void FakeBackend::enter(const std::string& method) {
  ++calls;
  if (failures.contains(method)) throw Error(failures.at(method));
}

Health FakeBackend::health() {
  enter("health");
  return {.backend = "fake"};
}

void FakeBackend::ensure_image(const std::string& image, const ProgressSink& progress) {
  enter("ensure_image");
  progress({"Pulling " + image});
}

NewSandbox FakeBackend::create(const SandboxSpec& spec) {
  const auto& id = spec.ref.experiment_id;
  // First, as a real engine can fail with the container half made.
  objects.push_back({EngineObject::Kind::container, "container-" + id, id});
  enter("create");
  guests[id] = std::make_shared<FakeGuest>();
  guests[id]->environment = spec.environment;
  return {.sandbox = {.container_id = objects.back().id, .user = user, .policy_fingerprint = fingerprint},
          .limits = spec.ref.limits,
          .guest = guests[id]};
}

Connection FakeBackend::connect(const SandboxRef& ref, IfStopped /*if_stopped*/) {
  enter("connect");
  const auto guest = guests.at(ref.experiment_id);
  guest->connected = true;
  return {guest, restarted_after};
}

SavedSnapshot FakeBackend::save_snapshot(const SandboxRef& /*ref*/, const std::string& snapshot_id) {
  objects.push_back({EngineObject::Kind::snapshot, snapshot_id});
  enter("save_snapshot");
  return {};
}

std::vector<EngineObject> FakeBackend::list(const std::optional<std::string>& experiment_id) {
  enter("list");
  auto found = objects;
  std::erase_if(found,
                [&](const auto& object) { return experiment_id && object.experiment_id != *experiment_id; });
  return found;
}

std::vector<EngineObject> FakeBackend::list_labelled(const std::optional<std::string>& identifier) {
  enter("list_labelled");
  auto found = objects;
  std::erase_if(found, [&](const auto& object) {
    return !object.labelled || (identifier && object.labelled->identifier != *identifier);
  });
  return found;
}

void FakeBackend::remove(const EngineObject& object) {
  enter("remove");
  std::erase_if(objects, [&](const auto& other) { return other.id == object.id; });
}

}  // namespace sandbox::testing

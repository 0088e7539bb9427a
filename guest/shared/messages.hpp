#pragma once

#include "guest/shared/codec.hpp"

// What the server asks of the guest. Paths are relative to the workspace.
namespace sandbox::wire {

/// Sandboxes outlive servers, and a guest refuses any other version, so every later server must speak this
/// one. Add operations instead of changing messages; an older guest fails those that it does not know.
inline constexpr std::uint32_t kVersion = 1;

/// Where the guest keeps variables over a restart. A backend puts storage here that no snapshot includes.
inline constexpr const char* kPrivateFolder = "/.sandbox-mcp-private";

/// Where the guest copies unsaved work. A backend may put storage here that outlives the container.
inline constexpr const char* kKeptFolder = "/.sandbox-mcp-kept";

/// A pipe that nobody writes to. A program that is told to preload it waits before its first instruction.
inline constexpr const char* kGatePath = "/.sandbox-mcp/gate";

/// The guest's exit code when it has stopped for lack of use.
inline constexpr int kIdleExitCode = 75;

/// On the sandbox's loopback, and above the ports that the kernel hands out.
inline constexpr std::uint16_t kProxyPort = 61080;

enum class Operation : std::uint8_t {
  hello,
  /// Unlike all others, it does not count as use.
  ping,
  run,
  resume,
  kill_commands,
  list,
  read,
  write,
  /// May take whether to fail at a file that is written to meanwhile. An older guest ignores that.
  unpack,
  /// Does nothing but count as use.
  stay_awake,
  /// Takes a user as `Hello` does, and fails unless commands could run as it.
  check_user,
  /// Takes a `Run` and a `Window`, and then chunks of input. It is for a person, so it ends with its channel.
  open_terminal,
  /// Takes whether to yield to other listeners. Streams a number for each connection to the proxy, and never
  /// ends.
  listen,
  /// These two carry a TCP connection: the one with that number, or a new one to a port of the loopback. In
  /// either direction an empty chunk is the end. The server closes the stream, unless it fails first.
  accept,
  connect,
  /// Streams the variables of `Hello::environment`.
  read_environment,
  /// Before any hello: the guest waits for one as long as it has a channel, and stops when it has none.
  stand_by,
  /// Takes paths, and streams `Edited` records.
  survey_edits,
  /// Ends with the time by the clock that dates files. This and the next fail where no work can be kept.
  file_clock,
  /// Takes a `KeepWork`.
  keep_work,
  /// Ends with the `KeptWork` that an earlier container left, whose files are `Tree::kept`.
  describe_kept_work,
  /// Takes a job's id and paths.
  set_tripwires,
  /// Takes that id, and streams those of the paths that have been read since.
  take_tripwires,
  /// Takes variables as `Hello::environment` has them, and keeps them in place of those.
  pass_environment,
  /// Takes a `Network`.
  configure_network,
  /// Ends once no process is left that descends from the guest.
  kill_strays,
  forget_edits,
  /// Takes paths.
  keep_edits,
  save_times,
  /// Takes a job's id.
  count_starts,
  /// Takes that id, and streams a `ProgramUse` for each program that was opened since.
  take_starts,
  /// As `run`, on a pseudo-terminal.
  run_on_terminal,
  /// Takes a `Typing`.
  type,
  /// Takes a job's id, or none for all processes. Streams the TCP ports that they listen on.
  list_ports,
  /// Streams the command lines of the processes that no running job has.
  list_strays,
  /// Takes `Neighbours`.
  meet_neighbours,
  /// Ends with how many processes the kernel has killed for lack of memory.
  count_oom_kills,
  /// Fails unless the kernel keeps a service's sockets to the loopback.
  check_loopback_only,
  /// Streams one chunk once every other process is stopped. They go on when the stream is closed.
  pause,
  /// Takes what `run` does, and runs nothing. The next command is likely to be like that one.
  expect,
  /// Takes a `Stocking`, and needs no hello.
  stock,
  /// Takes an `OwnFiles`, and streams what the container has on top of its image.
  send_own_files,
  /// Before any hello: takes those chunks, from another container of the same image.
  take_own_files,
  /// The guest answers and exits, which kills every process. It copies no work first.
  leave,
};

/// How every guest fails an operation that it does not know.
inline constexpr const char* kUnknownOperation =
    "this sandbox is older than the server and lacks the operation; create a new experiment";

/// The result of the hello that configures a guest. Later ones have none.
inline constexpr const char* kFirstHello = "first";

/// Among a command's variables: it is the server's own, and any earlier answer of a login shell will do for
/// it.
inline constexpr const char* kHelperVariable = "SANDBOX_MCP_HELPER";

/// Among the arguments of process 1, for an engine that cannot set this flag itself.
inline constexpr const char* kNoNewPrivileges = "--no-new-privileges";

/// Among the arguments of process 1 and of its relays, in a container that shares a sandbox's network.
inline constexpr const char* kBesideSandbox = "--beside-sandbox";

/// The first request on every channel. Only a guest's first one configures it.
struct Hello {
  std::uint32_t version = kVersion;
  std::string workspace;
  /// `name`, `uid`, `name:group` or `uid:gid`; empty for root.
  std::string user;
  /// `NAME=value`. Set where the image has no such variable.
  std::vector<std::string> default_environment;
  /// `NAME=value`. When empty, those of the last start are used.
  std::vector<std::string> environment;
  /// The guest stops after this long with no request and no command; 0 for never.
  std::int64_t idle_ms = 0;
  /// A second folder to make for the user, which can be listed and read. Empty for none.
  std::string artifacts;
  bool has_proxy = false;
  /// The hosts for which programs are to go round that.
  std::string no_proxy;

  static auto fields(auto& self) {
    return std::tie(self.version, self.workspace, self.user, self.default_environment, self.environment,
                    self.idle_ms, self.artifacts, self.has_proxy, self.no_proxy);
  }
};

/// Follows a `Hello`. A guest that is older than this ignores it.
struct Share {
  /// How many of the machine's cores a command sees; 0 for all.
  std::uint32_t cores = 0;

  static auto fields(auto& self) { return std::tie(self.cores); }
};

/// As `GuestNetwork`. One may follow a `Share`, and then stands in for what the `Hello` says of the network.
struct Network {
  /// One with a lower version than the guest has is ignored.
  std::int64_t version = 0;
  bool has_proxy = false;
  std::string no_proxy;
  std::vector<std::string> hosts;
  bool resolves_any_name = false;
  std::string authorities;
  std::vector<std::string> variables;
  /// As `Hello::default_environment`, for as long as this network lasts.
  std::vector<std::string> default_environment;

  static auto fields(auto& self) {
    return std::tie(self.version, self.has_proxy, self.no_proxy, self.hosts, self.resolves_any_name,
                    self.authorities, self.variables, self.default_environment);
  }
};

/// Streams output, and ends with `Exit`.
struct Run {
  std::string job_id;
  /// For the shell, unless there is an `argv`. On a terminal, it is empty for the shell itself.
  std::string script;
  std::vector<std::string> argv;
  /// In the workspace, unless it is absolute.
  std::string workdir;
  /// Holds the result back for up to a clock tick, so that every later edit is dated after `ended_at_ns`.
  bool date_precisely = false;
  std::string input;
  /// Instead of the one in `Hello`, unless empty.
  std::string user;
  /// A service needs no reader and does not count as use. Only the first request starts it; each gets the
  /// start and the end of its output, and then follows it.
  bool is_service = false;
  /// Sets `CI`, unless it is set, without which some test runners wait for files to change.
  bool is_test_run = false;
  /// `NAME=value`, over the sandbox's own.
  std::vector<std::string> environment;
  bool is_login_shell = false;
  /// Replaces the one in `Hello` from now on, unless it is 0.
  std::int64_t idle_ms = 0;

  /// As in `Launch`. It is no field, but comes last in the request, where an older guest ignores it.
  std::vector<std::string> project_variables;

  bool is_entrypoint() const { return is_service && workdir.starts_with('/'); }

  static auto fields(auto& self) {
    return std::tie(self.job_id, self.script, self.argv, self.workdir, self.date_precisely, self.input,
                    self.user, self.is_service, self.is_test_run, self.environment, self.is_login_shell,
                    self.idle_ms);
  }
};

/// With no rows, a terminal is made of pipes.
struct Window {
  std::uint16_t rows = 0;
  std::uint16_t columns = 0;
  static auto fields(auto& self) { return std::tie(self.rows, self.columns); }
};

/// What is on the loopback besides.
struct Neighbours {
  struct Bridge {
    std::uint16_t from = 0;
    std::uint16_t to = 0;
    static auto fields(auto& self) { return std::tie(self.from, self.to); }
  };

  std::vector<std::string> host_names;
  /// Ports that this guest is to join to others.
  std::vector<Bridge> bridges;
  static auto fields(auto& self) { return std::tie(self.host_names, self.bridges); }
};

/// For a job on a terminal.
struct Typing {
  std::string job_id;
  std::string text;
  bool is_end = false;
  /// A name without its `SIG`, or empty.
  std::string signal;
  static auto fields(auto& self) { return std::tie(self.job_id, self.text, self.is_end, self.signal); }
};

/// Like `Run`, for a command whose channel broke.
struct Resume {
  std::string job_id;
  std::uint64_t chunks_received = 0;
  static auto fields(auto& self) { return std::tie(self.job_id, self.chunks_received); }
};

struct Gap {
  bool is_error_output = false;
  std::uint32_t bytes = 0;

  static auto fields(auto& self) { return std::tie(self.is_error_output, self.bytes); }
};

struct Exit {
  std::int32_t code = 0;
  bool oom_killed = false;
  std::uint32_t cpu_ms = 0;
  std::uint32_t peak_memory_kib = 0;
  std::int64_t ended_at_ns = 0;
  /// No file that the command wrote is dated earlier.
  std::int64_t started_at_ns = 0;
  /// On some server's request.
  bool was_stopped = false;

  static auto fields(auto& self) {
    return std::tie(self.code, self.oom_killed, self.cpu_ms, self.peak_memory_kib, self.ended_at_ns,
                    self.started_at_ns, self.was_stopped);
  }
};

/// The server has saved all that was changed before `since_ns`.
struct KeepWork {
  std::int64_t since_ns = 0;
  std::int64_t most_bytes = 0;
  static auto fields(auto& self) { return std::tie(self.since_ns, self.most_bytes); }
};

struct KeptWork {
  std::int64_t since_ns = 0;
  /// Nothing was running that could have changed a file afterwards.
  bool is_final = false;
  std::int64_t top_changed_ns = 0;
  static auto fields(auto& self) { return std::tie(self.since_ns, self.is_final, self.top_changed_ns); }
};

enum class Tree : std::uint8_t { workspace, artifacts, kept, root };

/// Streams chunks of whole `Listed` records, and ends with the `changed_ns` of the tree's top. `Tree::root`
/// needs no hello.
struct List {
  std::vector<std::string> folders;
  Tree tree = Tree::workspace;
  static auto fields(auto& self) { return std::tie(self.folders, self.tree); }
};

struct Listed {
  /// In `mode`: the record is followed by the file's `modified_ns`. A `true` after the `List` asks for that.
  static constexpr std::uint32_t kDated = 1U << 31U;
  /// As all of `mode`: the folder has the expected fingerprint, so only its folders follow. After the `true`,
  /// the request may have a fingerprint for each folder.
  static constexpr std::uint32_t kUnchanged = 1U << 30U;

  /// An index into `List::folders`.
  std::uint32_t folder = 0;
  std::string name;
  std::uint32_t mode = 0;
  std::int64_t size = 0;
  std::string link_target;
  std::int64_t changed_ns = 0;
  std::int64_t stamp = 0;
  static auto fields(auto& self) {
    return std::tie(self.folder, self.name, self.mode, self.size, self.link_target, self.changed_ns,
                    self.stamp);
  }
};

/// Streams the file's content.
struct Read {
  std::string path;
  bool follow_links = false;
  std::int64_t max_bytes = 0;
  Tree tree = Tree::workspace;
  static auto fields(auto& self) { return std::tie(self.path, self.follow_links, self.max_bytes, self.tree); }
};

/// The content follows in chunks.
struct Write {
  std::string path;
  static auto fields(auto& self) { return std::tie(self.path); }
};

/// The content follows in chunks. The guest keeps it in a file that has no path, for a `Piece` to name, until
/// it starts or expects a program.
struct Stocking {
  /// Absolute.
  std::string folder;
  std::string name;
  static auto fields(auto& self) { return std::tie(self.folder, self.name); }
};

struct OwnFiles {
  /// Making a file takes about as long as passing so many bytes.
  static constexpr std::int64_t kBytesPerPath = std::int64_t{32} * 1024;

  /// After the image's files were made, and before the container's.
  std::int64_t since_ns = 0;
  /// With `kBytesPerPath` for each path.
  std::int64_t most_bytes = 0;
  bool empties_tmp = false;
  static auto fields(auto& self) { return std::tie(self.since_ns, self.most_bytes, self.empties_tmp); }
};

/// `unpack` takes chunks of these. One with no path continues the file before it, and one with no mode
/// removes its path.
struct Piece {
  /// In a file's `mode`: `content` is the name under which its bytes are in stock.
  static constexpr std::uint32_t kStocked = 1U << 31U;

  std::string path;
  std::uint32_t mode = 0;
  std::int64_t modified_ns = 0;
  /// A file's bytes or a link's target.
  std::string content;
  static auto fields(auto& self) { return std::tie(self.path, self.mode, self.modified_ns, self.content); }
};

/// A piece with an absolute path, and its owner. Snapshots hold these.
struct Owned {
  Piece piece;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  static auto fields(auto& self) { return std::tie(self.piece, self.uid, self.gid); }
};

/// Whether a command has opened a file since it was last written.
struct Edited {
  enum class Use : std::uint8_t { read, unread, unknown, deleted };

  std::string path;
  Use use = Use::unknown;
  std::int64_t changed_ns = 0;

  static auto fields(auto& self) { return std::tie(self.path, self.use, self.changed_ns); }
};

struct ProgramUse {
  std::string path;
  /// Through the system's loader.
  std::uint32_t starts = 0;
  /// Starts are among these. A program with no loader shows no more than this.
  std::uint32_t reads = 0;

  static auto fields(auto& self) { return std::tie(self.path, self.starts, self.reads); }
};

struct Failure {
  enum class Kind : std::uint8_t { other, missing, not_a_file, too_large, outside_workspace, folder };
  Kind kind = Kind::other;
  std::string message;
  /// Of a file that is too large.
  std::int64_t size = 0;
  /// Of a folder, with its links resolved.
  std::string path;

  static auto fields(auto& self) { return std::tie(self.kind, self.message, self.size, self.path); }
};

}  // namespace sandbox::wire

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/model/contents.hpp"
#include "core/model/files.hpp"
#include "core/model/job.hpp"
#include "core/model/service.hpp"

namespace sandbox {

struct CommandExit {
  /// 128 plus the signal's number if one ended it.
  int code = 0;
  bool oom_killed = false;
  Usage usage;
  /// Both by the clock that dates the sandbox's files.
  std::int64_t started_at_ns = 0;
  std::int64_t ended_at_ns = 0;
  /// On request, perhaps of another server.
  bool was_stopped = false;
};

/// Called on an I/O thread: any number of `output`s and `gap`s, then one of the others.
struct CommandEvents {
  std::function<void(OutputStream, std::string)> output;
  /// So many bytes of a lasting job's output were not kept. It counts as a chunk.
  std::function<void(OutputStream, std::int64_t)> gap;
  std::function<void(Result<CommandExit>)> ended;
  /// The command may still be running: reconnect and resume it.
  std::function<void(std::string reason)> disconnected;
};

/// Dropping the handle kills a command that has not ended.
class RunningCommand {
 public:
  virtual ~RunningCommand() = default;
  /// Call once per chunk of output. The command stalls while too many are unacknowledged.
  virtual void acknowledge() = 0;
  /// Sends its whole tree TERM, then KILL a second later.
  virtual void stop() = 0;
};

// In core/backend/terminal.hpp.
struct TerminalWish;
class Terminal;
// In core/model/network.hpp.
struct GuestNetwork;
struct ProxyTerms;
// In guest/shared/descriptor.hpp.
class Descriptor;

/// Takes a tree, parents first. A file's bytes follow it through `write`.
class TreeSink {
 public:
  virtual ~TreeSink() = default;
  virtual void add(const FileInfo& info) = 0;
  virtual void write(std::string_view bytes) = 0;
  /// A file, a link or an empty folder. One that is missing, or a folder that is not empty, is no failure.
  virtual void remove(const std::string& path) = 0;
  /// Adds a file whose bytes went to `Spare::stock` under this name. False if it cannot, and then adds
  /// nothing.
  virtual bool add_stocked(const FileInfo& /*info*/, const std::string& /*name*/) { return false; }
};

/// Links are followed only while they stay inside the workspace.
enum class Links { follow, refuse };

/// Why a read gave no content.
struct Unread {
  enum Reason { missing, folder, not_a_file, too_large };
  Reason reason = missing;
  /// At least this, if it was too large.
  std::int64_t size = 0;
  /// Of a folder, with its links resolved.
  std::string path;
};

/// A folder in a sandbox, to which paths are relative. Calls block.
class FileTree {
 public:
  virtual ~FileTree() = default;

  /// Reports what is directly in each folder. One that is missing, or behind a link, counts as empty.
  /// Returns the `changed_ns` of the top itself.
  virtual std::int64_t list(const std::vector<std::string>& folders,
                            const std::function<void(FileInfo)>& found) = 0;
  /// The same, given a `wire::fingerprint` for each folder. Where that still holds, it may leave out the
  /// files and links, and call `unchanged` with the folder's position instead.
  virtual std::int64_t list_changes(const std::vector<std::string>& folders,
                                    const std::vector<std::uint64_t>& /*fingerprints*/,
                                    const std::function<void(FileInfo)>& found,
                                    const std::function<void(std::size_t)>& /*unchanged*/) {
    return list(folders, found);
  }
  /// Returns nothing when `sink` has had the whole file.
  virtual std::optional<Unread> read(const std::string& path, Links links, std::int64_t max_bytes,
                                     const ByteSink& sink) = 0;
};

/// Whether any command has opened a file since it was last written.
struct EditedFile {
  enum class Use { read, unread, unknown, deleted };
  std::string path;
  Use use = Use::unknown;
  std::int64_t changed_ns = 0;
};

/// How often a program was used while a job ran.
struct ProgramUse {
  /// Absolute. The file may be gone.
  std::string path;
  /// Through the system's loader, so none of a static program.
  std::uint32_t starts = 0;
  /// Starts are among these.
  std::uint32_t reads = 0;
};

/// A workspace as its guest copied it. All is listed, but only files changed since `since_ns` can be read.
struct KeptWork {
  std::shared_ptr<FileTree> tree;
  std::int64_t since_ns = 0;
  /// Nothing was running that could have changed a file afterwards.
  bool is_final = false;
};

/// Which files of a container are its own, as opposed to its image's.
struct OwnFilesWish {
  /// The container was made then.
  Timestamp since;
  /// Each path counts as some bytes too.
  std::int64_t most_bytes = 0;
  bool empties_tmp = false;
};

/// Gives the next chunk of them, and nothing at their end. Only another guest can read a chunk. Blocks.
using OwnFiles = std::function<std::optional<std::string>()>;

/// An open channel to the program inside a sandbox. Its own tree is the workspace.
/// What it returns has been checked for form and size, but is only the sandbox's word.
class Guest : public FileTree {
 public:
  /// `/artifacts`, which only a sandbox with an identifier has.
  virtual std::shared_ptr<FileTree> artifacts() = 0;
  /// All its files.
  virtual std::shared_ptr<FileTree> root() = 0;

  virtual bool is_connected() const = 0;
  /// Breaks the channel, which fails every request on it.
  virtual void disconnect() = 0;

  /// A lasting job outlives its handle, and one that runs already sends its output again.
  virtual std::unique_ptr<RunningCommand> run(const Job& job, CommandEvents events) = 0;
  /// Picks up a command that another channel started, after the chunks that already arrived.
  virtual std::unique_ptr<RunningCommand> resume(const std::string& job_id, std::uint64_t chunks_received,
                                                 CommandEvents events) = 0;

  /// Lets it get ready for a command like this one.
  virtual void expect(const Job& /*job*/) {}

  /// Starts a program for a person, which is no job: it has no timeout, and nothing of it is stored.
  virtual std::shared_ptr<Terminal> open_terminal(const TerminalWish& wish, CommandEvents events) = 0;

  /// Has this process be the sandbox's proxy, unless it or another is already.
  virtual void serve_proxy(const ProxyTerms& terms) = 0;
  /// Joins a connected socket to a port of the sandbox's loopback. `refused` is called on an I/O thread if
  /// nothing listens there.
  virtual void forward(Descriptor socket, std::uint16_t port, std::function<void()> refused) = 0;

  // The rest block, so only workers call them.

  /// Starts the idle time anew, as any other request does too.
  virtual void stay_awake() = 0;

  /// Into a running interactive job.
  virtual void type(const std::string& /*job_id*/, const JobInput& /*input*/) {}
  /// The TCP ports that a job's processes listen on, or with no id, any. None if the sandbox cannot tell.
  virtual std::vector<std::uint16_t> list_ports(const std::string& /*job_id*/) { return {}; }
  /// The command lines of the processes that jobs which have ended left behind.
  virtual std::vector<std::string> list_strays() { return {}; }

  /// Has the names of `services` lead to the loopback, and opens the ports that `own` publishes, if it is not
  /// null.
  virtual void meet_services(const std::vector<SideService>& /*services*/, const SideService* /*own*/) {}
  /// Whether a service's connections cannot leave the loopback, whatever network its sandbox has.
  virtual bool keeps_to_loopback() { return true; }
  /// How many processes the kernel has killed there for lack of memory.
  virtual std::int64_t count_oom_kills() { return 0; }

  /// Why commands cannot run as this user.
  virtual std::optional<std::string> check_user(const std::string& user) = 0;

  /// The variables that its creation passed, as `NAME=value`.
  virtual std::vector<std::string> read_environment() = 0;

  /// Gives it the variables that its creation withheld.
  virtual void pass_environment(const std::vector<std::string>& /*variables*/) {}
  /// Holds for commands that start afterwards. Returns false if the guest is too old to change.
  virtual bool configure_network(const GuestNetwork& /*network*/) { return false; }
  /// Ends every process that a command has started or left behind, and returns once they are gone.
  virtual void kill_strays() {}

  /// From now on, no file that is there counts as an edit that a command has yet to read. Deletions are kept.
  virtual void forget_edits() {}
  /// Tells of those `paths` that are files, and of others that a sync replaced or an earlier survey found
  /// read. The sandbox keeps the answer for its copies.
  virtual std::vector<EditedFile> survey_edits(const std::vector<std::string>& /*paths*/) { return {}; }
  /// Every later survey tells of these, though a sync has made them no change.
  virtual void keep_edits(const std::vector<std::string>& /*paths*/) {}
  /// Has the copies that are made of the sandbox give its files the times that they have now.
  virtual void save_times() {}
  /// Watches `paths` for as long as a job runs.
  virtual void set_tripwires(const std::string& /*job_id*/, const std::vector<std::string>& /*paths*/) {}
  /// Gives those whose content from then was the last to be read. Nothing if the sandbox cannot tell.
  virtual std::optional<std::vector<std::string>> take_tripwires(const std::string& /*job_id*/) {
    return std::nullopt;
  }
  /// Watches the programs in the workspace and in `/tmp`, for as long as a job runs.
  virtual void count_starts(const std::string& /*job_id*/) {}
  /// Gives those that were opened. None if the sandbox cannot tell.
  virtual std::vector<ProgramUse> take_starts(const std::string& /*job_id*/) { return {}; }
  /// The time by the clock that dates files. Nothing if the sandbox has nowhere to keep work.
  virtual std::optional<std::int64_t> file_clock_ns() { return std::nullopt; }
  /// What changes from that time on is to be copied out of the container whenever no server can save it.
  virtual void keep_work_since(std::int64_t /*time_ns*/, std::int64_t /*most_bytes*/) {}
  /// Only in a container that was started to read what an earlier one kept.
  virtual std::optional<KeptWork> kept_work() { return std::nullopt; }

  /// Throws if a program is running, or if they are too many or cannot be copied exactly.
  virtual OwnFiles read_own_files(const OwnFilesWish& /*wish*/) {
    throw Error(ErrorCode::unsupported, "The sandbox cannot tell its own files.");
  }
  /// Has it exit at once, with all its processes. Returns whether it agreed.
  virtual bool leave() { return false; }

  /// Kills every command that has not ended, but for the lasting jobs.
  virtual void kill_commands() = 0;
  virtual void write(const std::string& path, std::string_view content) = 0;
  /// What an unpacking does at a file that has been written to since the call.
  enum class IfWritten { replace, fail };
  virtual void unpack(IfWritten if_written, const std::function<void(TreeSink&)>& produce) = 0;
};

}  // namespace sandbox

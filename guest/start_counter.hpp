#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <poll.h>

#include "guest/shared/descriptor.hpp"
#include "guest/shared/messages.hpp"

namespace sandbox::guest {

/// Tells how often each program in some folders is started while a job runs. A file's times cannot: they show
/// no second start, nor one in the clock tick of its link. The kernel opens a program and then its loader,
/// which tells a start from a read.
class StartCounter {
 public:
  /// `tops` are absolute.
  void begin(const std::string& job_id, const std::vector<std::string>& tops);
  /// Also of the programs that are gone, and under `/replaced` of those that were overwritten. One that could
  /// not be watched counts as read once.
  std::vector<wire::ProgramUse> take(const std::string& job_id);

  // The guest's loop drives these, since a build makes new folders.
  void watch(std::vector<pollfd>& descriptors) const;
  void tend();

 private:
  /// A watch and a name.
  using File = std::pair<int, std::string>;

  struct Uses {
    std::uint32_t starts = 0;
    std::uint32_t reads = 0;
    /// Of the starts, those that have not been closed yet. A writer may seem to start it too.
    std::uint32_t running = 0;
    /// Of the starts, those of a program that another has replaced since.
    std::uint32_t replaced = 0;
    /// It may be gone in the end. Nothing if it was not seen since its last write.
    std::optional<bool> was_program;
  };

  struct OfJob {
    void add_tree(const std::string& top);
    void take_events();
    void note(const File& file, std::uint32_t event_mask);
    std::string path_of(const File& file) { return folders[file.first] + "/" + file.second; }

    std::string job_id;
    Descriptor events;
    /// By watch.
    std::map<int, std::string> folders;
    std::vector<std::string> unwatched;
    /// All that were opened.
    std::map<File, Uses> uses;
    /// How often each is open, with no loader opened since.
    std::map<File, std::uint32_t> opening;
    bool has_lost_events = false;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

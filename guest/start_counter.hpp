#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <poll.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

/// Tells how often each program in some folders is started while a job runs. A file's times cannot: they show
/// no second start, nor one in the clock tick of its link. The kernel opens a program and then its loader,
/// which tells a start from a read.
class StartCounter {
 public:
  /// `tops` are absolute.
  void begin(const std::string& job_id, const std::vector<std::string>& tops);
  /// Gives a program's path once, and once more for each start, also if it is gone. One that was only read,
  /// as a static one seems to be, or that could not be watched, has no start.
  std::vector<std::string> take(const std::string& job_id);

  // The guest's loop drives these, since a build makes new folders.
  void watch(std::vector<pollfd>& descriptors) const;
  void tend();

 private:
  /// A watch and a name.
  using File = std::pair<int, std::string>;

  struct Uses {
    std::size_t starts = 0;
    /// Those that the last reader's close has confirmed. A writer may seem to start it too.
    std::size_t ended_starts = 0;
    /// As it was last seen, since it may be gone in the end.
    std::optional<bool> was_program;
  };

  struct OfJob {
    void add_tree(const std::string& top);
    void take_events();
    void look_at(const File& file);

    std::string job_id;
    Descriptor events;
    /// By watch.
    std::map<int, std::string> folders;
    std::vector<std::string> unwatched;
    /// All that were opened.
    std::map<File, Uses> uses;
    /// Those that are open, with no loader opened since.
    std::set<File> opening;
    bool has_lost_events = false;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

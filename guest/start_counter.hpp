#pragma once

#include <list>
#include <map>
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
  /// Gives a program's path for each start since it was last written, also if it is gone. One that was only
  /// read, as a static one seems to be, or that could not be watched, counts once.
  std::vector<std::string> take(const std::string& job_id);

  // The guest's loop drives these, since a build makes new folders.
  void watch(std::vector<pollfd>& descriptors) const;
  void tend();

 private:
  /// A watch and a name.
  using File = std::pair<int, std::string>;

  struct OfJob {
    void add_tree(const std::string& top);
    void take_events();

    std::string job_id;
    Descriptor events;
    /// By watch.
    std::map<int, std::string> folders;
    std::vector<std::string> unwatched;
    /// All that were opened.
    std::map<File, std::size_t> starts;
    /// Those that are open, with no loader opened since.
    std::set<File> opening;
    bool has_lost_events = false;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

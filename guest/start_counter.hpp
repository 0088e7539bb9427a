#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include <poll.h>

#include "guest/shared/descriptor.hpp"

namespace sandbox::guest {

/// Tells how often each program in some folders is opened while a job runs, which a start does once. A file's
/// times cannot: they show no second start, nor one in the clock tick of its link.
class StartCounter {
 public:
  /// `tops` are absolute.
  void begin(const std::string& job_id, const std::vector<std::string>& tops);
  /// Gives a program's path for each time that it was opened after it was last written. One that could not be
  /// watched counts once.
  std::vector<std::string> take(const std::string& job_id);

  // The guest's loop drives these, since a build makes new folders.
  void watch(std::vector<pollfd>& descriptors) const;
  void tend();

 private:
  /// The kernel merges like events that follow each other, so either count may be short.
  struct Uses {
    std::size_t opened = 0;
    std::size_t closed = 0;
  };

  struct OfJob {
    void add_tree(const std::string& top);
    void take_events();

    std::string job_id;
    Descriptor events;
    /// By watch.
    std::map<int, std::string> folders;
    std::vector<std::string> unwatched;
    std::map<std::pair<int, std::string>, Uses> files;
    bool has_lost_events = false;
  };

  std::list<OfJob> jobs_;
};

}  // namespace sandbox::guest

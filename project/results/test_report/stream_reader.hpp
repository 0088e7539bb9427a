#pragma once

#include <cstddef>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "project/results/test_report/line_splitter.hpp"
#include "project/results/test_report/parser.hpp"

namespace sandbox::test_report {

/// Hands one stream's lines to every parser. Lines behind a task's prefix interleave with those of other
/// tasks, so each prefix has parsers of its own.
class StreamReader {
 public:
  StreamReader();
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;

  void feed(std::string_view bytes) { lines_.feed(bytes); }

  /// Both have an entry for each of `kParserFactories`.
  std::vector<Findings> findings_so_far() const;
  std::vector<Findings> finish();

 private:
  using Parsers = std::vector<std::unique_ptr<Parser>>;

  struct Task {
    std::string prefix;
    std::string package;
    Parsers parsers;
  };

  void read_line(std::string_view line);
  void end_quietest_task();
  void end_task(Task& task);

  Parsers parsers_;
  /// The one that printed last is last.
  std::list<Task> tasks_;
  std::vector<Findings> ended_;
  LineSplitter lines_{[this](std::string_view line) { read_line(line); }};
};

}  // namespace sandbox::test_report

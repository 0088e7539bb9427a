#include "project/results/test_report/stream_reader.hpp"

#include <algorithm>

#include "project/results/test_report/line_prefix.hpp"
#include "project/results/test_report/parsers/all.hpp"

namespace sandbox::test_report {
namespace {

// Turborepo runs ten tasks at once, and pnpm four.
constexpr std::size_t kMaxTasks = 16;
constexpr std::size_t kStreamCapacity = 10'000;
constexpr std::size_t kTaskCapacity = 200;

auto make_parsers(std::size_t capacity) {
  std::vector<std::unique_ptr<Parser>> parsers;
  parsers.reserve(kParserFactories.size());
  for (const auto make_parser : kParserFactories) parsers.emplace_back(make_parser())->set_capacity(capacity);
  return parsers;
}

/// False if one parser kept the line to itself.
bool hand_out(std::string_view line, const std::vector<std::unique_ptr<Parser>>& parsers) {
  if (const auto quoting = std::ranges::find_if(parsers, &Parser::is_quoting); quoting != parsers.end()) {
    (*quoting)->read_line(line);
    return false;
  }
  for (const auto& parser : parsers) parser->read_line(line);
  return true;
}

}  // namespace

StreamReader::StreamReader() : parsers_(make_parsers(kStreamCapacity)), ended_(parsers_.size()) {
  for (std::size_t index = 0; index < ended_.size(); ++index) {
    ended_[index].framework = parsers_[index]->findings_so_far().framework;
  }
}

void StreamReader::read_line(std::string_view line) {
  const auto prefixed = hand_out(line, parsers_) ? split_prefix(line) : std::nullopt;
  if (!prefixed) return;
  if (const auto known = std::ranges::find(tasks_, prefixed->prefix, &Task::prefix); known != tasks_.end()) {
    tasks_.splice(tasks_.end(), tasks_, known);
  } else {
    if (tasks_.size() == kMaxTasks) end_quietest_task();
    tasks_.push_back(
        {std::string(prefixed->prefix), std::string(prefixed->package), make_parsers(kTaskCapacity)});
  }
  hand_out(prefixed->text, tasks_.back().parsers);
}

/// One that has printed its counts goes before one that is only slow.
void StreamReader::end_quietest_task() {
  auto task = std::ranges::find_if(tasks_, [](const Task& candidate) {
    return std::ranges::any_of(
        candidate.parsers, [](const auto& parser) { return parser->findings_so_far().counts.has_value(); });
  });
  if (task == tasks_.end()) task = tasks_.begin();
  end_task(*task);
  tasks_.erase(task);
}

void StreamReader::end_task(Task& task) {
  for (std::size_t index = 0; index < ended_.size(); ++index) {
    auto found = task.parsers[index]->finish();
    found.failures.attribute_to(task.package);
    ended_[index].add(found);
  }
}

std::vector<Findings> StreamReader::findings_so_far() const {
  auto all = ended_;
  for (std::size_t index = 0; index < all.size(); ++index) {
    all[index].add(parsers_[index]->findings_so_far());
    for (const auto& task : tasks_) all[index].add(task.parsers[index]->findings_so_far());
  }
  return all;
}

std::vector<Findings> StreamReader::finish() {
  lines_.finish();
  for (auto& task : tasks_) end_task(task);
  for (std::size_t index = 0; index < ended_.size(); ++index) ended_[index].add(parsers_[index]->finish());
  return ended_;
}

}  // namespace sandbox::test_report

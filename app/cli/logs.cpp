#include <thread>

#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_text.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

/// A server stores a running job's output once a second, and a job's start and end at once.
constexpr std::chrono::milliseconds kPause{100};

/// Prints what is new of each job, however often it is given the same one.
class Transcript {
 public:
  bool is_done_with(const Job& job) const { return printed_.contains(job.id) && printed_.at(job.id).is_over; }

  void add(const Job& job) {
    if (is_done_with(job)) return;
    if (!printed_.contains(job.id)) turn_to(job);
    auto& printed = printed_[job.id];
    for (const auto stream : {OutputStream::out, OutputStream::err}) {
      add_output(job, stream, printed.bytes.at(static_cast<std::size_t>(stream)));
    }
    if (!job.finished()) return;
    printed.is_over = true;
    turn_to(job);
    const auto outcome = outcome_cell(job);
    const auto time = job.duration_ms ? " after " + format_duration(*job.duration_ms) : "";
    const auto* memory = job.oom_killed ? ", out of memory" : "";
    const bool says_more = job.error && job.status == JobStatus::failed;
    remark(outcome.style, fmt::format("[{}{}{}{}]", outcome.text, time, memory,
                                      says_more ? ": " + for_a_person(*job.error) : ""));
  }

  void end_line() {
    if (std::exchange(is_mid_line_, false)) out().line();
  }

 private:
  struct Printed {
    std::array<std::int64_t, 2> bytes{};
    bool is_over = false;
  };

  void remark(Style style, const std::string& text) {
    end_line();
    out().line(out().paint(style, text));
  }

  /// Jobs run side by side, so the command comes again whenever another's lines came between.
  void turn_to(const Job& job) {
    if (current_job_ == job.id) return;
    end_line();
    if (!std::exchange(current_job_, job.id).empty()) out().line();
    const bool is_new = !printed_.contains(job.id);
    const auto lines = split(trim(job.command), '\n');
    if (!is_new) {
      return remark(Style::bold, "$ " + fit(printable(lines.front()), 60) + " (continued)");
    }
    const char* prompt = "$ ";
    for (const auto line : lines) remark(Style::bold, std::exchange(prompt, "> ") + printable(line, "\t"));
  }

  void add_output(const Job& job, OutputStream stream, std::int64_t& offset) {
    const auto& output = job.output(stream);
    // A lasting job starts anew when its sandbox wakes.
    if (output.total_bytes < offset) offset = 0;
    if (output.total_bytes == offset) return;
    const auto rest = [](const std::string& bytes, std::int64_t from) {
      return bytes.substr(static_cast<std::size_t>(std::clamp<std::int64_t>(from, 0, std::ssize(bytes))));
    };
    const auto tail_start = output.total_bytes - std::ssize(output.tail);
    auto fresh = rest(output.head, offset);
    if (const auto lost = tail_start - std::max<std::int64_t>(offset, std::ssize(output.head)); lost > 0) {
      print(job, stream, std::exchange(fresh, {}));
      remark(Style::dim, fmt::format("[... {} bytes omitted ...]", lost));
    }
    fresh += rest(output.tail, offset - tail_start);
    const auto whole = job.finished() ? fresh : whole_characters(fresh);
    offset = output.total_bytes - (std::ssize(fresh) - std::ssize(whole));
    print(job, stream, whole);
  }

  void print(const Job& job, OutputStream stream, std::string_view bytes) {
    turn_to(job);
    if (std::exchange(current_stream_, stream) != stream) end_line();
    // A progress line that is drawn again.
    if (out().is_terminal() && bytes.starts_with('\r') && !bytes.starts_with("\r\n")) end_line();
    const auto text =
        out().is_terminal() ? printable(strip_terminal_codes(bytes), "\n\t") : std::string(bytes);
    out().write(text);
    if (!text.empty()) is_mid_line_ = !text.ends_with('\n');
  }

  std::map<std::string, Printed> printed_;
  std::string current_job_;
  OutputStream current_stream_ = OutputStream::out;
  bool is_mid_line_ = false;
};

/// A list holds little of its older jobs' output. Asking for a job also settles it if its server has died,
/// and has this process follow a lasting job.
Job read_in_full(Client& client, const Job& listed) {
  if (listed.finished() && !listed.out.has_gap() && !listed.err.has_gap()) return listed;
  return client.attempt(actors::QueryJob{listed.id}).value_or(listed);
}

void print_as_json(Client& client, const std::string& id) {
  auto uncut = client.settings();
  // Even if every byte has to be replaced.
  uncut.inline_output_bytes = protocol::uncut_output_bytes(uncut);
  const auto shape =
      protocol::job_shape(uncut).field("kind", &Job::kind).field("started_at", &Job::started_at).shape();
  auto jobs = protocol::Json::array();
  for (const auto& job : client.call(actors::ReadJobs{id})) {
    jobs.push_back(shape.render(read_in_full(client, job)));
    jobs.back().erase("next");
  }
  print_json(jobs);
}

void follow(Client& client, const std::string& id, Transcript& transcript) {
  const actors::ReadVersions news{{{actors::Subject::Kind::experiment, id}}};
  std::vector<std::string> version;
  std::optional<std::string> unfinished_job;
  for (;; std::this_thread::sleep_for(kPause)) {
    out().end_if_unread();
    if (auto latest = client.call(news); latest != version) {
      version = std::move(latest);
      const auto status = client.experiment(id).status;
      unfinished_job.reset();
      for (const auto& job : client.call(actors::ReadJobs{id})) {
        // Asking after a lasting job again and again would keep its sandbox awake.
        const bool is_service = job.is_lasting();
        if (!transcript.is_done_with(job)) transcript.add(is_service ? job : read_in_full(client, job));
        if (!job.finished() && !is_service) unfinished_job = job.id;
      }
      if (status == ExperimentStatus::destroyed) return;
    } else if (unfinished_job) {
      // A server that dies brings no news, until somebody asks.
      client.call(actors::QueryJob{*unfinished_job});
    }
  }
}

}  // namespace

int run(Client& client, const Logs& command) {
  const auto id = client.resolve(command.id);
  if (command.json) {
    print_as_json(client, id);
    return 0;
  }
  Transcript transcript;
  const auto jobs = client.call(actors::ReadJobs{id});
  if (jobs.empty() && err().is_terminal()) err().line("No command has run in " + id + ".");
  for (const auto& job : jobs) transcript.add(read_in_full(client, job));
  if (command.follow) follow(client, id, transcript);
  transcript.end_line();
  if (command.follow) err().line(id + " is destroyed.");
  return 0;
}

}  // namespace sandbox::app::cli

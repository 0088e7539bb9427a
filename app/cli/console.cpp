#include "app/cli/console.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <system_error>

#include <fmt/format.h>
#include <poll.h>
#include <re2/re2.h>
#include <sys/ioctl.h>
#include <termios.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox::app::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

[[noreturn]] void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  std::_Exit(128 + signal);
}

/// In order. `ID` becomes the experiment that the message names, if it names one.
constexpr std::array<std::pair<const char*, const char*>, 17> kRewordings{{
    {"project_path ('.*)Give the absolute path of the project's folder, or leave it out for an empty "
     "workspace",
     "DIR \\1Name the project's folder"},
    {"Call list_experiments to see the ids", "`sandbox-mcp ls -a` lists the ids"},
    {"with list_experiments, and call destroy_experiment on it",
     "with `sandbox-mcp ls`, and remove it with `sandbox-mcp rm`"},
    {"Call get_experiment to wait for it, then call again",
     "Try again when `sandbox-mcp show {ID}` has it at rest"},
    {R"( Call create_experiment for a new one\.)", ""},
    {"Call destroy_experiment, and create a new one", "Run `sandbox-mcp rm {ID}`"},
    {"pass discard_changes", "run `sandbox-mcp rm --force {ID}`"},
    {R"((^| )get_job_result(?: with job_id job_\w+)?)", "\\1`sandbox-mcp logs {ID}`"},
    {R"((^| )get_experiment\b)", "\\1`sandbox-mcp show {ID}`"},
    {R"((^| )inspect_changes\b)", "\\1`sandbox-mcp diff {ID}`"},
    {R"((^| )destroy_experiment\b)", "\\1`sandbox-mcp rm {ID}`"},
    {"Call (`|again)", "Try \\1"},
    {"call (`|again)", "try \\1"},
    {"The user can ", "You can "},
    {"ask the user to ", ""},
    {"Ask the user to ", "You need to "},
    {"Ask the user for ", "You need "},
}};

constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};
std::atomic<int> noted_signal = 0;
std::atomic<Interrupts::Mode> interrupt_mode = Interrupts::Mode::end;

void note_signal(int signal) {
  if (noted_signal.exchange(signal) != 0 && interrupt_mode.load() == Interrupts::Mode::cancel) {
    std::_Exit(128 + signal);
  }
}

void set_interrupt_mode(Interrupts::Mode mode) {
  interrupt_mode = mode;
  for (const int signal : kInterrupts) {
    // As under nohup.
    if (std::signal(signal, mode == Interrupts::Mode::end ? SIG_DFL : note_signal) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

}  // namespace

Output::Output(int descriptor)
    : descriptor_(descriptor),
      is_terminal_(::isatty(descriptor) != 0),
      is_capable_(is_terminal_ && variable("TERM") != "dumb"),
      has_colour_(is_capable_ && variable("NO_COLOR").empty()) {}

std::optional<std::size_t> Output::columns() const {
  if (!is_terminal_) return std::nullopt;
  winsize size{};
  return ::ioctl(descriptor_, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Output::paint(Style style, std::string_view text) const {
  constexpr std::array kCodes{0, 1, 2, 31, 32, 33, 36};
  if (!has_colour_ || style == Style::plain || text.empty()) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(style)), text);
}

void Output::write(std::string_view bytes) const {
  if (write_all(descriptor_, bytes, IfFull::wait) || descriptor_ != STDOUT_FILENO) return;
  if (errno == EPIPE) end_by(SIGPIPE);
  throw Error(ErrorCode::storage_error,
              "Standard output cannot be written: " + std::generic_category().message(errno) + ".");
}

void Output::end_if_unread() const {
  pollfd watched{.fd = descriptor_, .events = POLLOUT};
  if (::poll(&watched, 1, 0) > 0 && (watched.revents & (POLLERR | POLLHUP)) != 0) end_by(SIGPIPE);
}

const Output& out() {
  static const Output output(STDOUT_FILENO);
  return output;
}

const Output& err() {
  static const Output output(STDERR_FILENO);
  return output;
}

void print_json(const protocol::Json& json) {
  out().line(json.dump(2, ' ', true, protocol::Json::error_handler_t::replace));
}

std::string for_a_person(std::string_view message) {
  auto text = printable(message);
  std::string id = "ID";
  RE2::PartialMatch(text, R"(\b(exp_[0-9a-f]{12})\b)", &id);
  for (const auto& [pattern, wording] : kRewordings) RE2::GlobalReplace(&text, pattern, wording);
  RE2::GlobalReplace(&text, R"(\{ID\})", id);
  return text;
}

void warn(const std::string& warning) {
  err().line(err().paint(Style::yellow, "warning:") + " " + for_a_person(warning));
}

void complain(const std::string& error) {
  err().line(err().paint(Style::red, "error:") + " " + for_a_person(error));
}

void warn_each(const std::vector<std::string>& warnings, const std::vector<std::string>& said_before) {
  for (const auto& warning : warnings) {
    if (std::ranges::count(said_before, warning) == 0) warn(warning);
  }
}

bool can_ask() { return ::isatty(STDIN_FILENO) != 0 && err().is_terminal(); }

bool confirm(std::string_view question) {
  ::tcflush(STDIN_FILENO, TCIFLUSH);
  err().write(err().paint(Style::bold, question) + " [y/N] ");
  std::string answer;
  for (char typed = 0; typed != '\n'; answer += typed) {
    if (::read(STDIN_FILENO, &typed, 1) != 1) {
      err().line();
      return false;
    }
  }
  answer = to_lower(trim(answer));
  return answer == "y" || answer == "yes";
}

Interrupts::Interrupts(Mode mode) : outer_(interrupt_mode.load()) { set_interrupt_mode(mode); }

Interrupts::~Interrupts() { set_interrupt_mode(outer_); }

int Interrupts::signal() { return noted_signal; }

bool Interrupts::wants_cancellation() { return noted_signal != 0 && interrupt_mode.load() == Mode::cancel; }

void Interrupts::end_if_signalled() {
  if (noted_signal != 0) end_by(noted_signal);
}

}  // namespace sandbox::app::cli

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/json.hpp"

// The person's side of a subcommand: two streams, a question, and Ctrl-C.
namespace sandbox::app::cli {

enum class Style { plain, bold, dim, red, green, yellow, cyan };

class Output {
 public:
  explicit Output(int descriptor);

  bool is_terminal() const { return is_terminal_; }
  /// A terminal that takes escape sequences: `TERM` is not `dumb`.
  bool is_capable() const { return is_capable_; }
  /// Nothing unless it is a terminal.
  std::optional<std::size_t> columns() const;

  /// `text` in that style, if the terminal is capable and `NO_COLOR` is unset or empty.
  std::string paint(Style style, std::string_view text) const;

  /// Unbuffered and as it is, so pass others' text through `printable` first. If the reader has gone, the
  /// process ends quietly; other failures of standard output throw.
  void write(std::string_view bytes) const;
  void line(std::string_view text = "") const { write(std::string(text) + '\n'); }
  /// The same quiet end, for a writer that has nothing to write just now.
  void end_if_unread() const;

 private:
  int descriptor_;
  bool is_terminal_;
  bool is_capable_;
  bool has_colour_;
};

const Output& out();
const Output& err();

/// In ASCII, so that no text in it can drive a terminal, even at the end of a pipe.
void print_json(const protocol::Json& json);

/// The actors' words are for an agent. This names subcommands where they name tools, and escapes the text.
std::string for_a_person(std::string_view message);

/// These write a line on standard error, through `for_a_person`, from any thread.
void warn(const std::string& warning);
void complain(const std::string& error);
void warn_each(const std::vector<std::string>& warnings, const std::vector<std::string>& said_before = {});

/// Whether somebody can see a question and answer it.
bool can_ask();
/// Asks on standard error. Only a `y` or `yes` that is typed after the question agrees.
bool confirm(std::string_view question);

/// Ordinarily a signal ends the process at once, which the store survives. While one of these lives, SIGINT,
/// SIGTERM and SIGHUP are only noted. They may nest.
class Interrupts {
 public:
  enum class Mode {
    end,
    /// The first signal cancels `Client`'s calls, and a second ends the process.
    cancel,
    /// Calls go on, however many signals come.
    hold,
  };
  explicit Interrupts(Mode mode);
  Interrupts(const Interrupts&) = delete;
  Interrupts& operator=(const Interrupts&) = delete;
  ~Interrupts();

  /// The signal that was noted, or 0.
  static int signal();
  static bool wants_cancellation();
  /// Ends the process by the noted signal, if there is one, so that a shell stops its script too.
  static void end_if_signalled();

 private:
  Mode outer_;
};

}  // namespace sandbox::app::cli

#include <algorithm>
#include <filesystem>

#include <fcntl.h>
#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/setup/insertion.hpp"
#include "core/backend/own_machine.hpp"
#include "core/base/paths.hpp"
#include "core/os/child_process.hpp"
#include "core/os/files.hpp"

namespace sandbox::app::cli {
namespace {

namespace fs = std::filesystem;

/// Links stay, since an upgrade may move what they lead to.
std::string absolute_program(const std::string& typed, const Settings& settings) try {
  const bool is_path = typed.find('/') != std::string::npos;
  auto path = os::find_program({{is_path ? fs::absolute(typed).string() : typed}, settings.environment});
  path = path.find("/../") == std::string::npos ? normalise_path(path) : fs::canonical(path).string();
  if (!is_utf8(path)) throw os::HelperError("has a path that is not UTF-8");
  return path;
} catch (const os::HelperError& error) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} {}. Start it by a plain absolute path.", typed, error.what()));
}

/// In one step, so that the client never reads half of it. A link stays a link.
void replace_settings(const std::string& file, const std::string& bytes) {
  std::error_code error;
  fs::path target = file;
  for (int links_left = 40; links_left > 0 && fs::is_symlink(target, error); --links_left)
    target = target.parent_path() / fs::read_symlink(target, error);
  fs::create_directories(target.parent_path(), error);
  struct stat old{};
  const bool is_new = ::stat(target.c_str(), &old) != 0;
  auto draft_path = target.string() + ".XXXXXX";
  const bool may_write = is_new || ::access(target.c_str(), W_OK) == 0;
  const Descriptor draft(may_write ? ::mkostemp(draft_path.data(), O_CLOEXEC) : -1);
  if (draft && !is_new) {
    [[maybe_unused]] const int only_root_can = ::fchown(draft.get(), old.st_uid, old.st_gid);
    os::copy_attributes(Descriptor(::open(target.c_str(), O_RDONLY | O_CLOEXEC)).get(), draft.get());
    ::fchmod(draft.get(), old.st_mode & 0777U);
  }
  if (draft && write_all(draft.get(), bytes) && os::flush(draft.get()) &&
      ::rename(draft_path.c_str(), target.c_str()) == 0) {
    return;
  }
  const auto reason = std::generic_category().message(errno);
  if (draft) ::unlink(draft_path.c_str());
  throw Error(ErrorCode::storage_error,
              fmt::format("Cannot write {}: {}. Mend that, or add the lines by hand.", file, reason));
}

/// None of the file's own lines, which may hold other servers' tokens.
void show_insertion(const std::string& file, const std::string& bytes, const setup::Insertion& insertion,
                    const Output& output) {
  const auto line = std::ranges::count(std::string_view(bytes).substr(0, insertion.offset), '\n') + 1;
  output.line(
      output.paint(Style::bold, printable(file)) +
      (bytes.empty() ? " gets these lines:" : fmt::format(" gets these lines, at its line {}:", line)));
  for (const auto& added : pieces_of(environment::plain_text(insertion.text), '\n')) {
    if (!trim(added).empty()) output.line(output.paint(Style::green, "+ " + printable(added, "\t")));
  }
}

Error unusable_settings(const std::exception& fault) {
  return {
      ErrorCode::storage_error,
      fmt::format("{}. Nothing was changed. To add the server by hand, see examples/clients in the manual.",
                  fault.what())};
}

}  // namespace

int run(Client& client, const Setup& command) try {
  const auto& own = client.settings();
  const auto program = absolute_program(command.program, own);
  const auto settings = setup::settings_of(command.client, program, own.home, own.environment);
  auto bytes = read_config_file(settings.file).value_or("");
  auto insertion = setup::plan_insertion(settings, command.name, bytes);
  const auto finish = [&](const char* status, const std::string& words) {
    command.json ? print_json({{"status", status},
                               {"file", to_utf8(settings.file)},
                               {"added", insertion ? insertion->text : ""}})
                 : out().line(words);
  };
  if (!insertion) {
    finish("UNCHANGED", settings.title + " has this server already.");
    return 0;
  }
  const bool needs_approval = !command.yes && !command.dry_run;
  const bool asks = needs_approval && can_ask();
  if (asks || !command.json) show_insertion(settings.file, bytes, *insertion, asks ? err() : out());
  if (program.find("/_npx/") != std::string::npos)
    warn("This program is in npx's cache, which npm may clear. Install it with npm install --global.");
  if (command.dry_run) {
    finish("DRY_RUN", "This was a dry run: nothing was changed.");
    return 0;
  }
  if (needs_approval && !(asks && confirm("Add them?"))) {
    finish(asks ? "DECLINED" : "NEEDS_APPROVAL", "Nothing was changed.");
    if (!asks) complain("There is no terminal to ask on. Pass --yes to go ahead.");
    return kFailure;
  }
  // The client may have saved its file while the question was open.
  bytes = read_config_file(settings.file).value_or("");
  insertion = setup::plan_insertion(settings, command.name, bytes);
  if (insertion) replace_settings(settings.file, bytes.insert(insertion->offset, insertion->text));
  finish("ADDED", fmt::format("Added the server '{}'. Restart {} to use it.", command.name, settings.title));
  return 0;
} catch (const ConfigError& fault) {
  throw unusable_settings(fault);
} catch (const environment::BadDocument& fault) {
  throw unusable_settings(fault);
}

}  // namespace sandbox::app::cli

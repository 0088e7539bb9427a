#include <fmt/format.h>
#include <re2/re2.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "core/base/base64.hpp"
#include "core/base/paths.hpp"
#include "core/policy/paths.hpp"
#include "project/merge/copying.hpp"

namespace sandbox::app::cli {
namespace {

struct Place {
  std::string experiment;
  std::string path;
};

Place read_place(const std::string& text) {
  Place place{.path = text};
  RE2::FullMatch(text, RE2(R"((?s)([^/:]+):(.*))", RE2::Latin1), &place.experiment, &place.path);
  if (place.path.empty()) place.path = ".";
  return place;
}

project::Copied copy_in(Client& client, const Experiment& experiment, const std::string& source,
                        const std::string& target) {
  const auto& top = experiment.workspace_path;
  const auto guest = client.call(actors::OpenSandbox{experiment.id});
  std::vector<std::string> make_executable{"chmod", "+x"};
  // As calls, so that a replay repeats them.
  const auto write = [&](const std::string& path, const std::string& bytes, bool is_executable) {
    client.call(actors::WriteFile{experiment.id, join_path(top, path), to_base64(bytes, Base64::standard),
                                  project::Encoding::base64});
    if (is_executable) make_executable.push_back(join_path(top, path));
  };
  auto copied = project::copy_to_sandbox(source, confine(target, top), *guest, write, client.settings());
  if (make_executable.size() > 2 &&
      client.call(actors::Execute{{.argv = make_executable}, experiment.id}).exit_code != 0)
    copied.warnings.emplace_back("The programs among them could not be made executable, since chmod failed.");
  return copied;
}

}  // namespace

int run(Client& client, const Cp& command) {
  const auto source = read_place(command.source);
  const auto target = read_place(command.target);
  if (source.experiment.empty() == target.experiment.empty()) {
    throw Error(
        ErrorCode::invalid_argument,
        "Exactly one of the two must be in a sandbox, as ID:PATH. Start a path with ./ if it has a colon.");
  }
  const auto experiment = client.experiment(client.resolve(source.experiment + target.experiment));
  const auto copied =
      source.experiment.empty()
          ? copy_in(client, experiment, source.path, target.path)
          : project::copy_to_host(confine(source.path, experiment.workspace_path), target.path,
                                  command.replaces, *client.call(actors::OpenSandbox{experiment.id}),
                                  client.settings());
  warn_each(copied.warnings);
  out().line(fmt::format("Copied {}.", counted(copied.files, "file")));
  return 0;
}

}  // namespace sandbox::app::cli

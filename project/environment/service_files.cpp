#include "project/environment/service_files.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/ids.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/files/too_many_files.hpp"
#include "project/results/collector.hpp"

namespace sandbox::environment {
namespace {

bool succeeds(std::vector<std::string> argv, Guest& guest, std::vector<std::string> variables = {}) {
  const Job job{.id = new_id(kJobPrefix),
                .argv = std::move(argv),
                .workdir = "/",
                .launch = {.environment = std::move(variables)}};
  return project::collect_output(job, guest, kMiB, [](std::string_view /*output*/) {});
}

std::vector<FileInfo> files_at(const std::string& path, FileTree& workspace, const Settings& settings) {
  std::vector<FileInfo> files;
  auto entries_left = settings.max_project_files;
  for (std::vector<std::string> folders{std::string(parent_of(path))}; !folders.empty();) {
    workspace.list(std::exchange(folders, {}), [&](FileInfo file) {
      if (--entries_left < 0) throw project::too_many_files(settings);
      if ((!path.empty() && !is_within(file.path, path)) || file.path == ".git") return;
      file.kind == FileKind::folder ? folders.push_back(file.path) : files.push_back(std::move(file));
    });
  }
  return files;
}

}  // namespace

void copy_mounts(const std::vector<SideService::Mount>& mounts, FileTree& workspace, Guest& service,
                 const Settings& settings) {
  std::vector<std::string> make_executable{"chmod", "+x"};
  for (const auto& [source, target] : mounts) {
    for (const auto& file : files_at(source, workspace, settings)) {
      std::string bytes;
      // Such as a link to nothing.
      if (workspace.read(file.path, Links::follow, settings.max_project_bytes,
                         [&](auto part) { bytes += part; }))
        continue;
      const auto place = normalise_path(target + "/" + file.path.substr(source.size()));
      service.write(place.substr(1), bytes);
      if (file.kind == FileKind::file && (file.permissions & 0100U) != 0) make_executable.push_back(place);
    }
  }
  if (make_executable.size() > 2 && !succeeds(make_executable, service))
    throw Error(ErrorCode::sandbox_startup_failed,
                "Its image has no chmod, so the project's programs could not be put there.");
}

bool flush_memory(const SideService& service, Guest& guest) {
  // A client may come with any image, so the running program decides.
  constexpr const char* kScript = R"sh(for kind in redis valkey keydb; do
  grep -qsx "$kind-server" /proc/[0-9]*/comm || continue
  for port; do
    for client in "$kind-cli" redis-cli; do "$client" -p "$port" save 2>/dev/null | grep -qx OK && exit 0; done
  done
  exit 1
done)sh";
  const auto command = join(service.entrypoint.value(), " ") + " " + join(service.variables, " ");
  if (!RE2::PartialMatch(to_lower(service.image + command), "redis|valkey|keydb")) return true;
  std::vector<std::string> argv{"sh", "-c", kScript, "sh"};
  for (const auto port : service.open_ports) argv.push_back(std::to_string(port));
  std::vector<std::string> variables;
  for (const auto* form :
       {R"re(--requirepass[= ]+["']?([^\s"'$]+))re", R"re((?:REDIS|VALKEY)_PASSWORD=(\S+))re"}) {
    if (std::string password; variables.empty() && RE2::PartialMatch(command, form, &password))
      variables.push_back("REDISCLI_AUTH=" + password);
  }
  return succeeds(argv, guest, variables);
}

}  // namespace sandbox::environment

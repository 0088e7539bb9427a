#include "docker/contexts.hpp"

#include <filesystem>

#include "core/base/log.hpp"
#include "docker/client_config.hpp"

namespace sandbox::docker {
namespace {

namespace fs = std::filesystem;

/// A folder that cannot be read may hold certificates, so it counts as one that does.
bool holds_certificates(const fs::path& folder) {
  std::error_code error;
  const bool is_empty = fs::is_empty(folder, error);
  return error ? error != std::errc::no_such_file_or_directory : !is_empty;
}

}  // namespace

std::map<std::string, Context> read_contexts(const Settings& settings) {
  const auto store = fs::path(config_folder(settings)) / "contexts";
  std::map<std::string, Context> contexts;
  std::error_code error;
  for (fs::directory_iterator entry(store / "meta", error), end; !error && entry != end;
       entry.increment(error)) {
    const auto path = (entry->path() / "meta.json").string();
    try {
      const auto meta = read_json_file(path);
      const auto name = field<std::string>(meta, "/Name");
      Context context{.host = field<std::string>(meta, "/Endpoints/docker/Host"),
                      .skips_verification = field<bool>(meta, "/Endpoints/docker/SkipTLSVerify")};
      const auto folder = store / "tls" / entry->path().filename() / "docker";
      if (holds_certificates(folder)) context.certificates = folder.string();
      if (!name.empty()) contexts[name] = context;
    } catch (const ConfigError& damage) {
      log::warning("docker_context_ignored", {{"path", path}, {"reason", damage.what()}});
    } catch (const UnexpectedValue& damage) {
      log::warning("docker_context_ignored", {{"path", path}, {"reason", damage.reason}});
    }
  }
  return contexts;
}

}  // namespace sandbox::docker

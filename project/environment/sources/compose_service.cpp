#include "project/environment/sources/compose_service.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/policy/services.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

/// Of a duration such as `1m30s`.
std::int64_t seconds_in(const std::string& duration) {
  std::int64_t seconds = 0;
  re2::StringPiece rest(duration);
  std::string unit;
  for (std::int64_t count = 0; RE2::Consume(&rest, R"((\d{1,4})([a-z]+))", &count, &unit);)
    seconds += count * (unit == "h" ? 3600 : unit == "m" ? 60 : unit == "s" ? 1 : 0);
  return seconds;
}

class ServiceReader {
 public:
  ServiceReader(const std::string& name, const ComposeFiles& compose, const ProjectFiles& files)
      : json_(compose.services().at(name)),
        compose_(compose),
        path_(compose.path()),
        files_(files),
        service_{.name = name} {}

  SideService read(Strings& warnings) && {
    refuse_privileges();
    service_.image = text(json_, "/image");
    if (service_.image.empty() || json_.contains("build"))
      refuse(ErrorCode::invalid_argument, "is built from source, and only one with an image alone can start");
    read_variables();
    read_commands();
    read_names();
    for (const auto& port : value_at(json_, "/ports")) read_port(port);
    for (const auto& volume : value_at(json_, "/volumes")) read_volume(volume);
    read_files("configs", "/", warnings);
    read_files("secrets", "/run/secrets/", warnings);
    if (json_.contains("env_file"))
      warnings.push_back(about("does not get its env_file. Pass what it needs in its env."));
    if (!unset_.empty())
      warnings.push_back(about(fmt::format(
          "takes {} from the host or .env, so it gets nothing there. Pass what it needs in its env.",
          some_of({unset_.begin(), unset_.end()}))));
    return std::move(service_);
  }

 private:
  std::string about(const std::string& clause) const {
    return fmt::format("The service {} of {} {}", shown_name(service_.name), printable(path_), clause);
  }

  [[noreturn]] void refuse(ErrorCode code, const std::string& clause) const {
    throw Error(code, about(clause) + ". To run it otherwise, give it an image in the call.",
                {{"service", service_.name}});
  }

  [[noreturn]] void refuse_from_host(const std::string& what) const {
    refuse(ErrorCode::policy_violation, "asks for " + what + ", which no service gets");
  }

  std::string filled_in(const std::string& written) {
    return with_defaults(written, [this](const std::string& name, bool has_default) {
      if (!has_default) unset_.insert(printable(name));
    });
  }
  std::string text(const Json& node, const std::string& pointer) { return filled_in(text_at(node, pointer)); }

  Strings words(const std::string& pointer) {
    if (value_at(json_, pointer).is_string()) return words_of_command(text(json_, pointer));
    auto all = texts_at(json_, pointer);
    for (auto& word : all) word = filled_in(word);
    return all;
  }

  void refuse_privileges() {
    if (to_lower(text(json_, "/privileged")) == "true") refuse_from_host("'privileged'");
    for (const std::string key : {"network_mode", "pid", "ipc", "uts", "userns_mode"}) {
      if (text(json_, "/" + key) == "host") refuse_from_host(fmt::format("'{}: host'", key));
    }
    if (!value_at(json_, "/devices").empty()) refuse_from_host("'devices'");
  }

  void read_variables() {
    for (const auto& name : keys_at(json_, "/environment")) {
      const auto& value = json_["environment"][name];
      value.is_string() ? service_.variables.push_back(fmt::format("{}={}", name, filled_in(value)))
                        : void(unset_.insert(printable(name)));
    }
  }

  void read_commands() {
    if (!value_at(json_, "/entrypoint").is_null()) service_.entrypoint = words("/entrypoint");
    service_.command = words("/command");
    service_.user = text(json_, "/user");
    // As `${UID}:${GID}` comes out.
    if (service_.user.starts_with(':')) service_.user.clear();
    if (const auto folder = text(json_, "/working_dir"); !folder.empty())
      service_.workdir = normalise_path(folder);
    const auto& test = value_at(json_, "/healthcheck/test");
    if (test.is_string()) service_.ready = health_check_from({"CMD-SHELL", text(test, "")});
    if (test.is_array()) service_.ready = health_check_from(words("/healthcheck/test"));
    if (to_lower(text(json_, "/healthcheck/disable")) == "true") service_.ready.emplace();
    service_.start_seconds = seconds_in(text(json_, "/healthcheck/start_period"));
  }

  void read_names() {
    service_.depends_on = texts_at(json_, "/depends_on");
    append(service_.depends_on, keys_at(json_, "/depends_on"));
    Strings names{text(json_, "/container_name"), text(json_, "/hostname")};
    for (const auto& network : value_at(json_, "/networks")) append(names, texts_at(network, "/aliases"));
    std::ranges::copy_if(names, std::back_inserter(service_.aliases), [&](const std::string& name) {
      return !name.empty() && name != service_.name && name != "localhost";
    });
  }

  void read_port(const Json& port) {
    static const RE2 form(R"((?:(?:.*:)?(\d*)(-\d+)?:)?(\d+)(?:-(\d+))?(?:/(\w*))?)");
    constexpr int kWidestRange = 16;
    const auto written = port.is_string() ? text(port, "")
                                          : fmt::format("{}:{}/{}", text(port, "/published"),
                                                        text(port, "/target"), text(port, "/protocol"));
    std::string published;
    std::string last;
    std::string protocol;
    std::uint16_t first = 0;
    if (!RE2::FullMatch(written, form, &published, nullptr, &first, &last, &protocol) || protocol == "udp")
      return;
    const int count =
        std::clamp(last.empty() || last.size() > 5 ? 1 : std::stoi(last) - first + 1, 1, kWidestRange);
    const int start =
        published.empty() || published.size() > 5 || std::stoi(published) == 0 ? first : std::stoi(published);
    for (int step = 0; step < count; ++step)
      service_.ports.push_back(
          {static_cast<std::uint16_t>(first + step), static_cast<std::uint16_t>(start + step)});
  }

  /// A named volume needs nothing, since the container keeps its files.
  void read_volume(const Json& volume) {
    const auto parts =
        volume.is_string() ? text(volume, "") : text(volume, "/source") + ":" + text(volume, "/target");
    const auto colon = parts.find(':');
    if (colon == std::string::npos) return;
    auto source = parts.substr(0, colon);
    // As `${PWD}/file` comes out.
    if (RE2::PartialMatch(text_at(volume, volume.is_string() ? "" : "/source"), R"(^\$\{?PWD\b)"))
      source.insert(0, ".");
    if (source.empty() || std::string_view("./~").find(source[0]) == std::string_view::npos) return;
    // A service shows the same time without them.
    if (source == "/etc/localtime" || source == "/etc/timezone") return;
    mount(source, parts.substr(colon + 1, parts.find(':', colon + 1) - colon - 1));
  }

  void read_files(const std::string& section, const std::string& folder, Strings& warnings) {
    for (const auto& entry : value_at(json_, "/" + section)) {
      const auto name = text_at(entry, entry.is_string() ? "" : "/source");
      const auto target = entry.contains("target") ? text(entry, "/target") : name;
      const auto source = filled_in(compose_.file_of(section, name));
      const auto known = service_.mounts.size();
      if (!source.empty()) mount(source, target.starts_with('/') ? target : folder + target);
      if (service_.mounts.size() == known)
        warnings.push_back(
            about(fmt::format("does not get {}, which is no file that the sandbox has.", shown_name(name))));
    }
  }

  void mount(const std::string& source, const std::string& target) {
    const auto path =
        source.starts_with('~') ? std::nullopt : project_path(std::string(parent_of(path_)), source);
    if (!path)
      refuse_from_host(
          fmt::format("the host's {} {}", source.ends_with(".sock") ? "socket" : "path", shown_name(source)));
    // A folder for its data is ignored by git, or not there yet.
    if (path->empty() || files_.has(*path) || !files_.under(*path).empty())
      service_.mounts.push_back({*path, normalise_path(target)});
  }

  const Json& json_;
  const ComposeFiles& compose_;
  const std::string& path_;
  const ProjectFiles& files_;
  SideService service_;
  std::set<std::string> unset_;
};

}  // namespace

SideService read_compose_service(const std::string& name, const ComposeFiles& compose,
                                 const ProjectFiles& files, Strings& warnings) {
  return ServiceReader(name, compose, files).read(warnings);
}

}  // namespace sandbox::environment

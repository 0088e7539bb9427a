#include "store/json_columns.hpp"

#include <nlohmann/json.hpp>

namespace sandbox::store {
namespace {

using Json = nlohmann::json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
std::optional<T> nullable(const Json& json, const char* key) {
  const auto value = json.value(key, Json());
  return value.is_null() ? std::nullopt : std::optional(value.get<T>());
}

}  // namespace

std::string to_column(const std::vector<std::string>& strings) { return dump(strings); }

void from_column(const std::string& column, std::vector<std::string>& strings) {
  Json::parse(column).get_to(strings);
}

std::string to_column(const std::vector<SkippedPaths>& skipped) {
  auto list = Json::array();
  for (const auto& group : skipped) {
    list.push_back({{"reason", group.reason}, {"count", group.count}, {"examples", group.examples}});
  }
  return dump(list);
}

void from_column(const std::string& column, std::vector<SkippedPaths>& skipped) {
  for (const auto& group : Json::parse(column)) {
    skipped.push_back({group.at("reason"), group.at("count"), group.at("examples")});
  }
}

std::string to_column(const StoredFiles& files) {
  auto json = Json::object();
  for (const auto& [name, content] : files) json[name] = {{"digest", content.digest}, {"size", content.size}};
  return dump(json);
}

void from_column(const std::string& column, StoredFiles& files) {
  const auto json = Json::parse(column);
  for (const auto& [name, content] : json.items()) files[name] = {content.at("digest"), content.at("size")};
}

std::string to_column(const std::vector<SideService>& services) {
  auto list = Json::array();
  for (const auto& it : services) {
    Json json{{"name", it.name},
              {"image", it.image},
              {"variables", it.variables},
              {"entrypoint", or_null(it.entrypoint)},
              {"command", it.command},
              {"ready", or_null(it.ready)},
              {"start_seconds", it.start_seconds},
              {"user", it.user},
              {"workdir", it.workdir},
              {"aliases", it.aliases},
              {"depends_on", it.depends_on},
              {"job_id", it.job_id},
              {"status", name_of(it.status)},
              {"open_ports", it.open_ports},
              {"failure", it.failure}};
    for (const auto& [target, published] : it.ports)
      json["ports"].push_back({{"target", target}, {"published", published}});
    for (const auto& [source, target] : it.mounts)
      json["mounts"].push_back({{"source", source}, {"target", target}});
    if (const auto& made = it.container) {
      json["container"] = {{"id", made->container_id},
                           {"engine", made->engine},
                           {"image_id", made->image_id},
                           {"network", made->network},
                           {"user", made->user}};
    }
    list.push_back(std::move(json));
  }
  return dump(list);
}

void from_column(const std::string& column, std::vector<SideService>& services) {
  using Words = std::vector<std::string>;
  for (auto& json : Json::parse(column)) {
    auto& it = services.emplace_back(
        SideService{.name = json.at("name"),
                    .image = json.at("image"),
                    .variables = json.at("variables"),
                    .entrypoint = nullable<Words>(json, "entrypoint"),
                    .command = json.at("command"),
                    .ready = nullable<Words>(json, "ready"),
                    .start_seconds = json.at("start_seconds"),
                    .user = json.at("user"),
                    .workdir = json.at("workdir"),
                    .aliases = json.at("aliases"),
                    .depends_on = json.at("depends_on"),
                    .job_id = json.at("job_id"),
                    .status = parse_name<ServiceStatus>(json.at("status").get<std::string>()).value(),
                    .open_ports = json.at("open_ports"),
                    .failure = json.at("failure")});
    for (const auto& port : json["ports"]) it.ports.push_back({port.at("target"), port.at("published")});
    for (const auto& mount : json["mounts"]) it.mounts.push_back({mount.at("source"), mount.at("target")});
    if (const auto& made = json["container"]; !made.is_null())
      it.container = {made.at("id"), made.at("engine"), made.at("image_id"), made.at("network"),
                      made.at("user")};
  }
}

std::string to_column(const TestSummary& summary) {
  auto failures = Json::array();
  for (const auto& failure : summary.failures) {
    failures.push_back({{"name", failure.name},
                        {"file", or_null(failure.file)},
                        {"line", or_null(failure.line)},
                        {"message", or_null(failure.message)},
                        {"count", failure.count}});
  }
  return dump({{"framework", or_null(summary.framework)},
               {"detected", summary.detected},
               {"total", or_null(summary.total)},
               {"passed", or_null(summary.passed)},
               {"failed", or_null(summary.failed)},
               {"skipped", or_null(summary.skipped)},
               {"failing_tests", summary.failing_tests},
               {"outcome", name_of(summary.outcome)},
               {"failures", failures},
               {"failures_total", summary.failures_total},
               {"incomplete", summary.incomplete},
               {"reason", or_null(summary.reason)},
               {"unread_changes", summary.unread_changes}});
}

void from_column(const std::string& column, TestSummary& summary) {
  const auto json = Json::parse(column);
  summary = {.framework = nullable<std::string>(json, "framework"),
             .detected = json.at("detected"),
             .total = nullable<std::int64_t>(json, "total"),
             .passed = nullable<std::int64_t>(json, "passed"),
             .failed = nullable<std::int64_t>(json, "failed"),
             .skipped = nullable<std::int64_t>(json, "skipped"),
             .failing_tests = json.at("failing_tests"),
             .outcome = parse_name<TestOutcome>(json.at("outcome").get<std::string>()).value(),
             .failures_total = json.at("failures_total"),
             .incomplete = json.value("incomplete", false),
             .reason = nullable<std::string>(json, "reason"),
             .unread_changes = json.value("unread_changes", std::vector<std::string>())};
  for (const auto& failure : json.at("failures")) {
    summary.failures.push_back({.name = failure.at("name"),
                                .file = nullable<std::string>(failure, "file"),
                                .line = nullable<std::int64_t>(failure, "line"),
                                .message = nullable<std::string>(failure, "message"),
                                .count = failure.at("count")});
  }
}

std::string to_column(const ProjectEnvironment& environment) {
  const auto& it = environment;
  if (it.choice == kNoEnvironment) return "{}";
  Json json{{"choice", it.choice},          {"has_chosen_image", it.has_chosen_image},
            {"source", name_of(it.source)}, {"status", name_of(it.status)},
            {"cached", it.cached},          {"failure", or_null(it.failure)},
            {"variables", it.variables},    {"inputs", it.inputs},
            {"installs", it.installs},      {"snapshot_id", or_null(it.snapshot_id)}};
  for (const auto& [name, version] : it.toolchains) {
    json["toolchains"].push_back({{"name", name}, {"version", version}});
  }
  for (const auto& [command, job_id, exit_code] : it.steps) {
    json["steps"].push_back({{"command", command}, {"job_id", job_id}, {"exit_code", or_null(exit_code)}});
  }
  for (const auto& [command, sources] : it.rebuilds) {
    json["rebuilds"].push_back({{"command", command}, {"sources", sources}});
  }
  return dump(json);
}

void from_column(const std::string& column, ProjectEnvironment& environment) {
  auto json = Json::parse(column);
  if (json.empty()) return;
  environment = {.choice = json.at("choice"),
                 .has_chosen_image = json.at("has_chosen_image"),
                 .source = parse_name<EnvironmentSource>(json.at("source").get<std::string>()).value(),
                 .status = parse_name<EnvironmentStatus>(json.at("status").get<std::string>()).value(),
                 .cached = json.at("cached"),
                 .failure = nullable<std::string>(json, "failure"),
                 .variables = json.at("variables"),
                 .inputs = json.at("inputs"),
                 .installs = json.at("installs"),
                 .snapshot_id = nullable<std::string>(json, "snapshot_id")};
  for (const auto& it : json["toolchains"])
    environment.toolchains.push_back({it.at("name"), it.at("version")});
  for (const auto& it : json["steps"]) {
    environment.steps.push_back({it.at("command"), it.at("job_id"), nullable<int>(it, "exit_code")});
  }
  for (const auto& it : json["rebuilds"])
    environment.rebuilds.push_back({it.at("command"), it.at("sources")});
}

}  // namespace sandbox::store

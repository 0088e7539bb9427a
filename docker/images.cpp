#include "docker/images.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/backend/own_machine.hpp"
#include "core/base/log.hpp"
#include "core/base/url.hpp"
#include "core/policy/images.hpp"
#include "docker/archive.hpp"
#include "docker/credentials.hpp"
#include "docker/pull_log.hpp"

namespace sandbox::docker {
namespace {

std::string advice(const std::string& image, const std::string& reason, const Login& login) {
  static const RE2 refusal(R"((?i)denied|unauthori[sz]ed|forbidden|authenticat|credentials|\b40[13]\b)");
  // Registries word a refusal in many ways, so a broken source is named whatever the reason.
  if (!login.problem.empty()) {
    return fmt::format(
        "No login for {} was sent, because {}. If the image is private, ask the user to mend "
        "that; otherwise check its name and tag.",
        login.registry, login.problem);
  }
  if (!RE2::PartialMatch(reason, refusal)) {
    return fmt::format("Check its name and tag, or ask the user to run `docker pull {}`.", image);
  }
  return fmt::format("{} {}. Check the image's name, or ask the user to run `docker login {}`.",
                     login.header.empty() ? "There is no login for it in" : "The login came from",
                     login.source, login.registry);
}

Error pull_failed(const std::string& image, const std::string& said, const Login& login) {
  const auto reason = login.redact(said);
  return {ErrorCode::invalid_image,
          fmt::format("Image '{}' could not be pulled: {}. {}", image, reason, advice(image, said, login)),
          {{"image", image}, {"reason", reason}}};
}

std::string pull_path(const ImageReference& reference, const Login& login) {
  // Podman may offer a short name, and so Docker Hub's login, to each registry on a list of its own.
  const bool is_short = login.registry == kDockerHub && !reference.name.starts_with("docker.io/") &&
                        !reference.name.starts_with("index.docker.io/");
  // Without a tag, the engine would pull every one.
  return fmt::format("/images/create?fromImage={}{}&tag={}", is_short ? "docker.io%2F" : "",
                     url_encode(reference.name), url_encode(reference.version));
}

/// Nothing while a layer's size is unknown, since a bar that shrinks says less than none.
std::optional<double> fraction_of(const PullProgress& progress) {
  if (progress.total_bytes == 0 || !progress.is_total_known) return std::nullopt;
  return static_cast<double>(progress.downloaded_bytes) / static_cast<double>(progress.total_bytes);
}

std::chrono::seconds pull_timeout(const Engine& engine) {
  return std::chrono::seconds(engine.settings().image_pull_timeout_seconds);
}

std::string too_slow(const Engine& engine) {
  return fmt::format("it took longer than SANDBOX_MCP_IMAGE_PULL_TIMEOUT_SECONDS ({})",
                     pull_timeout(engine).count());
}

struct BuildFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string read_dockerfile(const std::string& path) try {
  auto text = read_config_file(path);
  if (!text) throw BuildFailure("there is no such file");
  return std::move(*text);
} catch (const ConfigError& error) {
  throw BuildFailure(error.what());
}

void build_image(Engine& engine, const std::string& image, std::string_view dockerfile,
                 const ProgressSink& progress) {
  PullLog build;
  std::string shown;
  progress({"Building " + image});
  net::HttpRequest request{.method = "POST",
                           .target = "/build?forcerm=1&t=" + url_encode(image),
                           .body = archive_of({{"Dockerfile", dockerfile}}),
                           .content_type = "application/x-tar",
                           .timeout = pull_timeout(engine)};
  request.on_body = [&](std::string_view bytes) {
    build.feed(bytes);
    if (build.step() != shown) progress({fmt::format("Building {}: {}", image, shown = build.step())});
  };
  try {
    const auto response = engine.send(std::move(request));
    if (!response.succeeded()) throw BuildFailure(complaint(response));
  } catch (const net::TransportError&) {
    throw BuildFailure(too_slow(engine));
  }
  build.finish();
  if (build.failure()) {
    throw BuildFailure(*build.failure() +
                       (build.last_output().empty() ? "" : "; its last output was: " + build.last_output()));
  }
  if (!inspect_image(engine, image)) throw BuildFailure("the engine ended the build without it");
}

}  // namespace

std::optional<Json> inspect_image(Engine& engine, const std::string& image) {
  // A well-formed reference is safe in a path as it is, and its slashes must stay slashes.
  parse_image(image);
  return expect_if_found(engine.send("GET", "/images/" + image + "/json"), "inspect image " + image);
}

void pull_image(Engine& engine, const std::string& image, const ProgressSink& progress) {
  const auto reference = parse_image(image);
  PullLog pull;
  const auto report = [&] {
    const auto made = pull.progress();
    progress({fmt::format("Pulling {}: {}", image, made.describe()), fraction_of(made)});
  };
  report();
  const auto login = find_login(registry_of(reference.name), engine.settings());
  if (!login.problem.empty()) {
    log::warning("pulling_without_login", {{"image", image}, {"reason", login.problem}});
  }

  std::chrono::steady_clock::time_point next_report;
  std::tuple<std::int64_t, std::int64_t, bool> reported_stage;
  net::HttpRequest request{
      .method = "POST", .target = pull_path(reference, login), .timeout = pull_timeout(engine)};
  if (!login.header.empty()) request.headers.emplace_back("X-Registry-Auth", login.header);
  request.on_body = [&](std::string_view bytes) {
    pull.feed(bytes);
    if (pull.failure()) throw pull_failed(image, *pull.failure(), login);
    // A count of bytes is told once a second, and other news at once: a pull may stall right after it.
    const auto made = pull.progress();
    const auto now = std::chrono::steady_clock::now();
    const std::tuple stage(made.layers, made.layers_done, made.is_total_known);
    if (std::exchange(reported_stage, stage) == stage && now < next_report) return;
    next_report = now + std::chrono::seconds(1);
    report();
  };
  try {
    const auto response = engine.send(std::move(request));
    if (!response.succeeded()) throw pull_failed(image, complaint(response), login);
  } catch (const net::TransportError&) {
    throw pull_failed(image, too_slow(engine), {});
  }
  pull.finish();
  if (pull.failure()) throw pull_failed(image, *pull.failure(), login);
  // No line marks success on every engine.
  if (!inspect_image(engine, image)) throw pull_failed(image, "the engine ended the pull without it", login);
}

void build_or_pull_image(Engine& engine, const std::string& image, std::string_view usual_dockerfile,
                         const ProgressSink& progress) {
  const auto& path = engine.settings().runs.dockerfile;
  const auto source = path.value_or("the built-in Dockerfile");
  std::string reason;
  try {
    log::info("building_image", {{"image", image}, {"dockerfile", source}});
    build_image(engine, image, path ? read_dockerfile(*path) : std::string(usual_dockerfile), progress);
    return;
  } catch (const BuildFailure& failure) {
    reason = failure.what();
    log::warning("image_not_built", {{"image", image}, {"reason", reason}});
  }
  try {
    pull_image(engine, image, progress);
  } catch (Error& error) {
    error.message.insert(0,
                         fmt::format("Image '{}' could not be built from {}: {}. ", image, source, reason));
    error.details.emplace_back("build_failure", reason);
    throw;
  }
}

}  // namespace sandbox::docker

#include "docker/images.hpp"

#include <fmt/format.h>

#include "core/policy/images.hpp"

namespace sandbox::docker {
namespace {

Error pull_failed(const std::string& image, const std::string& reason) {
  return {ErrorCode::invalid_image,
          fmt::format("Image '{0}' could not be pulled: {1}. Check its name and tag, or ask the user to run "
                      "`docker pull {0}`.",
                      image, reason),
          {{"image", image}, {"reason", reason}}};
}

/// Reads the lines of JSON in which the engine reports on a pull, failures included.
class PullLog {
 public:
  PullLog(std::string image, std::function<void(std::string)> progress)
      : image_(std::move(image)), progress_(std::move(progress)) {}

  void feed(std::string_view bytes) {
    pending_ += bytes;
    for (auto end = pending_.find('\n'); end != std::string::npos; end = pending_.find('\n')) {
      const auto event = Json::parse(pending_.substr(0, end), nullptr, false);
      pending_.erase(0, end + 1);
      if (event.is_object()) take(event);
    }
  }

 private:
  void take(const Json& event) {
    const auto error = field(event, "/errorDetail/message", field<std::string>(event, "/error"));
    if (!error.empty()) throw pull_failed(image_, abbreviate(error, 600));
    if (field<std::string>(event, "/status") == "Downloading") {
      downloaded_[field<std::string>(event, "/id")] = field<std::int64_t>(event, "/progressDetail/current");
    }
    const auto now = std::chrono::steady_clock::now();
    if (now < next_report_) return;
    next_report_ = now + std::chrono::seconds(1);
    std::int64_t total = 0;
    for (const auto& [layer, bytes] : downloaded_) total += bytes;
    progress_(fmt::format("Pulling {}: {} downloaded", image_, format_byte_size(total)));
  }

  std::string image_;
  std::function<void(std::string)> progress_;
  std::string pending_;
  std::map<std::string, std::int64_t> downloaded_;
  std::chrono::steady_clock::time_point next_report_;
};

}  // namespace

std::optional<Json> inspect_image(Engine& engine, const std::string& image) {
  // A well-formed reference is safe in a path as it is, and its slashes must stay slashes.
  parse_image(image);
  const auto response = engine.send("GET", "/images/" + image + "/json");
  if (response.status == 404) return std::nullopt;
  return expect(response, "inspect image " + image);
}

void pull_image(Engine& engine, const std::string& image, std::chrono::seconds timeout,
                const std::function<void(std::string)>& progress) try {
  const auto reference = parse_image(image);
  PullLog log(image, progress);
  // Without a tag, the engine would pull every one.
  auto request = engine.request(
      "POST", fmt::format("/images/create?fromImage={}&tag={}", net::url_encode(reference.name),
                          net::url_encode(reference.version)));
  request.timeout = timeout;
  request.on_body = [&](std::string_view bytes) { log.feed(bytes); };
  const auto response = engine.send(std::move(request));
  if (!response.succeeded()) throw pull_failed(image, complaint(response));
  log.feed("\n");
} catch (const net::TransportError&) {
  throw pull_failed(
      image, fmt::format("it took longer than SANDBOX_MCP_IMAGE_PULL_TIMEOUT_SECONDS ({})", timeout.count()));
}

}  // namespace sandbox::docker

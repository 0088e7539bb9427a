#include "core/base/log.hpp"

#include <thread>

#include <nlohmann/json.hpp>
#include <re2/re2.h>
#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "core/base/credential_names.hpp"
#include "core/base/time.hpp"

namespace sandbox::log {
namespace {

using Json = nlohmann::ordered_json;

struct Output {
  Level threshold = Level::info;
  Format format = Format::json;
  std::shared_ptr<spdlog::details::thread_pool> writer;
  std::shared_ptr<spdlog::logger> logger;
};

Output& output() {
  static Output instance;
  return instance;
}

Json redacted(const std::string& key, const Detail& detail) {
  static const RE2 url_login(R"(://[^/\s@]+@)");
  if (looks_like_credential(key)) return "***redacted***";
  auto value = std::visit([](const auto& held) { return Json(held); }, detail);
  // Iterating over a single value visits just that value.
  for (auto& item : value) {
    if (item.is_string()) RE2::GlobalReplace(item.get_ptr<std::string*>(), url_login, "://***redacted***@");
  }
  return value;
}

/// ASCII only, so that no text can drive the terminal that shows the log.
std::string dump(const Json& value) { return value.dump(-1, ' ', true, Json::error_handler_t::replace); }

}  // namespace

void start(Level threshold, Format format) {
  constexpr std::size_t kWaitingLines = 2048;
  auto writer = std::make_shared<spdlog::details::thread_pool>(kWaitingLines, 1);
  auto logger = std::make_shared<spdlog::async_logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>(),
                                                       writer, spdlog::async_overflow_policy::overrun_oldest);
  logger->set_pattern("%v");
  output() = {threshold, format, std::move(writer), std::move(logger)};
}

void drain() {
  if (!output().writer) return;
  // The queue is in order: once this marker has left it, every earlier line has been written.
  output().writer->post_flush(std::static_pointer_cast<spdlog::async_logger>(output().logger),
                              spdlog::async_overflow_policy::overrun_oldest);
  // Polled, and only at exit: spdlog's one way to wait is a join, which hangs if nobody reads the log.
  for (int attempt = 0; attempt < 100 && output().writer->queue_size() > 0; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::string render(Format format, Level level, std::string_view event, const Details& fields) {
  const auto timestamp = format_time(current_time());
  if (format == Format::console) {
    auto line = fmt::format("{} {:7} {}", timestamp, name_of(level), event);
    for (const auto& [key, value] : fields) line += fmt::format(" {}={}", key, dump(redacted(key, value)));
    return line;
  }
  Json line{{"timestamp", timestamp}, {"level", name_of(level)}, {"event", event}};
  for (const auto& [key, value] : fields) line[key] = redacted(key, value);
  return dump(line);
}

void write(Level level, std::string_view event, const Details& fields) {
  const auto& out = output();
  if (out.logger && level >= out.threshold) out.logger->info(render(out.format, level, event, fields));
}

}  // namespace sandbox::log

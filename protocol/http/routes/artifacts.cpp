#include <algorithm>
#include <span>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include "core/base/url.hpp"
#include "core/os/files.hpp"
#include "protocol/http/routes/all.hpp"
#include "protocol/http/routes/answers.hpp"
#include "protocol/http/routes/listing.hpp"

namespace sandbox::protocol::http {
namespace {

constexpr std::string_view kRoute = "/artifacts";

// No script runs. A file also gets an origin of its own, in case a browser renders it after all.
constexpr const char* kFilePolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'";

/// Follows no link, and does not wait on a pipe. Sets errno if it fails.
Descriptor open_inside(const std::string& folder, std::span<const std::string> names) {
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;
  Descriptor place(open(folder.c_str(), kFlags | O_DIRECTORY));
  for (const auto& name : names) {
    if (place) place = Descriptor(openat(place.get(), name.c_str(), kFlags));
  }
  return place;
}

/// Only types that hold no code. Any other file is a download.
std::optional<std::string> type_to_show(const std::string& name) {
  static const std::map<std::string, std::string> types = [] {
    std::map<std::string, std::string> known{{".json", "application/json"}, {".png", "image/png"},
                                             {".jpg", "image/jpeg"},        {".jpeg", "image/jpeg"},
                                             {".gif", "image/gif"},         {".webp", "image/webp"}};
    for (const auto* text : {".txt", ".log", ".out", ".md", ".csv", ".tsv", ".diff", ".patch", ".jsonl",
                             ".yaml", ".yml", ".toml"}) {
      known[text] = "text/plain; charset=utf-8";
    }
    return known;
  }();
  const auto found = types.find(to_lower(name.substr(std::min(name.rfind('.'), name.size()))));
  return found == types.end() ? std::nullopt : std::optional(found->second);
}

/// For old clients and `curl -J`, which read no escapes.
std::string ascii_name(std::string name) {
  const auto is_unsafe = [](char byte) { return byte != ' ' && url_encode({&byte, 1}, "/").size() > 1; };
  std::ranges::replace_if(name, is_unsafe, '_');
  return name;
}

bool lists_tag(const std::string& header, const std::string& tag) {
  return trim(header) == "*" || header.find(tag) != std::string::npos;
}

void send_artifact(Exchange& exchange, Descriptor file, const struct stat& status, const std::string& name) {
  // A stored file is replaced, never rewritten, and runs share it only while it is unchanged.
  const auto tag = fmt::format("\"{:x}-{:x}-{:x}.{:x}\"", status.st_ino, status.st_size,
                               os::modified_time(status).tv_sec, os::modified_time(status).tv_nsec);
  exchange.set_header("Content-Security-Policy", kFilePolicy);
  exchange.set_header("ETag", tag);
  if (!lists_tag(exchange.header("If-Match").value_or("*"), tag)) {
    return send_problem(exchange, 412, "The file has changed since that ETag. Download it from the start.");
  }
  if (lists_tag(exchange.header("If-None-Match").value_or(""), tag)) return exchange.send(304, "", "");

  const auto type = type_to_show(name);
  exchange.set_header("Content-Disposition",
                      fmt::format("{}; filename=\"{}\"; filename*=UTF-8''{}", type ? "inline" : "attachment",
                                  ascii_name(name), url_encode(visible_name(name), "/")));
  exchange.send_file(std::move(file), status.st_size, type.value_or("application/octet-stream"));
}

void serve(Exchange& exchange, actors::Service& service) {
  // The owner, the run, and the names from there down.
  std::vector<std::string> names;
  for (const auto name : split(std::string_view(exchange.path()).substr(kRoute.size()), '/')) {
    if (!name.empty()) names.emplace_back(name);
  }
  const auto is_bad = [](const std::string& name) {
    return name == "." || name == ".." || name.find('\0') != std::string::npos;
  };
  if (names.size() < 2 || std::ranges::any_of(names, is_bad)) {
    return send_problem(exchange, 404,
                        "Artifacts are at /artifacts/IDENTIFIER/RUN_ID/PATH, with no '..' in it. RUN_ID may "
                        "be 'latest', and IDENTIFIER an experiment's id.");
  }
  const auto folder = unwrap(ask(service, actors::FindArtifacts{names[0], names[1]}, exchange.connection()));
  if (!folder) {
    return send_problem(exchange, 404,
                        "No artifacts are kept under that identifier and run. A run's appear when it ends, "
                        "and an experiment's after collect_artifacts.");
  }
  auto found = open_inside(*folder, std::span(names).subspan(2));
  if (!found && errno != ENOENT && errno != ENOTDIR && errno != ELOOP && errno != ENAMETOOLONG) {
    throw Error(ErrorCode::storage_error,
                "The artifact cannot be opened: " + std::generic_category().message(errno) + ".");
  }
  struct stat status{};
  if (found) fstat(found.get(), &status);
  if (S_ISDIR(status.st_mode)) {
    const auto path = fmt::format("{}/{}", kRoute, join(names, "/"));
    return send_listing(exchange, std::move(found), path + "/",
                        names.size() == 2 ? "" : path.substr(0, path.rfind('/') + 1));
  }
  if (S_ISREG(status.st_mode) && !exchange.path().ends_with('/')) {
    return send_artifact(exchange, std::move(found), status, names.back());
  }
  send_problem(exchange, 404,
               fmt::format("There is no such artifact. {}/{}/{}/ lists those that there are.", kRoute,
                           url_encode(names[0], "/"), url_encode(names[1], "/")));
}

}  // namespace

bool serve_artifacts(Exchange& exchange, actors::Service& service) {
  const auto& path = exchange.path();
  if (path != kRoute && !path.starts_with(std::string(kRoute) + "/")) return false;
  // `latest` moves on.
  exchange.set_header("Cache-Control", "private, no-cache");
  try {
    if (require_get(exchange)) serve(exchange, service);
  } catch (const Error& error) {
    send_problem(exchange, error);
  }
  return true;
}

}  // namespace sandbox::protocol::http

#include "protocol/http/routes/listing.hpp"

#include <algorithm>
#include <memory>
#include <system_error>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include "core/base/byte_size.hpp"
#include "core/base/error.hpp"
#include "core/base/url.hpp"
#include "protocol/http/routes/answers.hpp"

namespace sandbox::protocol::http {
namespace {

// No script runs.
constexpr const char* kListingPolicy =
    "sandbox allow-downloads allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; "
    "frame-ancestors 'none'";

constexpr std::string_view kStyle =
    ":root{color-scheme:light dark;font:15px/1.5 system-ui,sans-serif}"
    "body{max-width:52rem;margin:2.5rem auto;padding:0 1rem}"
    "h1{font:600 1rem/1.5 ui-monospace,monospace;overflow-wrap:anywhere}"
    "table{width:100%;border-collapse:collapse}"
    "td{padding:.45rem .25rem;border-top:1px solid #8884;overflow-wrap:anywhere}"
    "td+td{text-align:right;white-space:nowrap;opacity:.7}"
    "a{color:light-dark(#4a52d9,#9aa3ff);text-decoration:none}a:hover{text-decoration:underline}";

std::string escape_html(std::string_view name) {
  std::string escaped;
  for (const char byte : visible_name(name)) {
    const bool is_markup = std::string_view("&<>\"'").find(byte) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{byte}) : std::string(1, byte);
  }
  return escaped;
}

std::string row(const std::string& url, const std::string& name, const std::string& size) {
  return fmt::format("<tr><td><a href=\"{}\">{}</a><td>{}\n", url, escape_html(name), size);
}

struct Entry {
  std::string name;
  bool is_folder = false;
  std::int64_t size = 0;
  /// From the server's root, so it holds whether or not the listing's own ended in a slash.
  std::string url;
};

/// Folders first, then by name.
std::vector<Entry> read_entries(Descriptor folder, const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> directory(fdopendir(folder.get()), closedir);
  if (!directory) {
    throw Error(ErrorCode::storage_error,
                "The folder cannot be listed: " + std::generic_category().message(errno) + ".");
  }
  const int owned_by_directory = folder.release();
  std::vector<Entry> entries;
  while (const auto* found = readdir(directory.get())) {
    const std::string name = found->d_name;
    struct stat status{};
    if (name == "." || name == "..") continue;
    if (fstatat(owned_by_directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    const auto url = url_encode(path + name, "/");
    if (S_ISDIR(status.st_mode)) entries.push_back({.name = name, .is_folder = true, .url = url + "/"});
    if (S_ISREG(status.st_mode)) entries.push_back({.name = name, .size = status.st_size, .url = url});
  }
  std::ranges::sort(entries, [](const auto& one, const auto& other) {
    return one.is_folder == other.is_folder ? one.name < other.name : one.is_folder;
  });
  return entries;
}

std::string listing_html(const std::vector<Entry>& entries, const std::string& path,
                         const std::string& parent) {
  auto rows = parent.empty() ? "" : row(url_encode(parent, "/"), "../", "");
  for (const auto& entry : entries) {
    rows += entry.is_folder ? row(entry.url, entry.name + "/", "")
                            : row(entry.url, entry.name, format_byte_size(entry.size));
  }
  if (entries.empty()) rows += "<tr><td>No files.<td>\n";
  return fmt::format(
      "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">"
      "<meta name=\"viewport\" content=\"width=device-width\"><title>{0}</title><style>{1}</style>\n"
      "<h1>{0}</h1>\n<table>\n{2}</table>\n",
      escape_html(path), kStyle, rows);
}

}  // namespace

void send_listing(Exchange& exchange, Descriptor folder, const std::string& path, const std::string& parent) {
  const auto entries = read_entries(std::move(folder), path);
  exchange.set_header("Content-Security-Policy", kListingPolicy);
  exchange.set_header("Vary", "Accept, Origin");
  if (to_lower(exchange.header("Accept").value_or("")).find(kJson) == std::string::npos) {
    return exchange.send(200, "text/html; charset=utf-8", listing_html(entries, path, parent));
  }
  auto list = Json::array();
  for (const auto& entry : entries) {
    list.push_back({{"name", entry.name},
                    {"type", entry.is_folder ? "directory" : "file"},
                    {"size", entry.size},
                    {"url", entry.url}});
  }
  send_json(exchange, 200, {{"path", path}, {"entries", std::move(list)}});
}

std::string visible_name(std::string_view name) {
  static const RE2 unseen(R"([\p{Cc}\x{061C}\x{200E}\x{200F}\x{2028}-\x{202E}\x{2066}-\x{2069}])");
  auto text = to_utf8(name);
  RE2::GlobalReplace(&text, unseen, "\uFFFD");
  return text;
}

}  // namespace sandbox::protocol::http

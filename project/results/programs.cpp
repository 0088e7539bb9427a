#include "project/results/programs.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "project/results/collector.hpp"
#include "project/results/test_report/hooks.hpp"

namespace sandbox::project {

bool Programs::is_script(const std::string& path) {
  const auto& content = content_of(path);
  return content && !content->starts_with("\177ELF");
}

bool Programs::may_be_rust(const std::string& path) {
  const auto& content = content_of(path);
  return !content || content->find("/rustc/") != std::string::npos;
}

bool Programs::names(const std::string& path, const CodeEdit& edit) {
  static const RE2 c_family(R"(\.(?:c|cc|cpp|cxx)$)", RE2::Latin1);
  const auto& source = edit.file.path;
  const auto has = [&](const std::string& text) {
    const auto& content = content_of(path);
    return content && content->starts_with("\177ELF") && content->find(text + '\0') != std::string::npos;
  };
  const auto has_name = [&](const std::string& name) { return has('\0' + name) || has('/' + name); };
  if (source.ends_with(".rs")) return is_listed_by_cargo(path, source);
  if (source.ends_with(".go")) return has(join_path(workspace_, source));
  if (!edit.has_unique_name || !(is_header(source) || RE2::PartialMatch(source, c_family))) return false;
  return has_name(std::string(base_name(source))) ||
         (is_header(source) && std::ranges::any_of(includers_of(source), has_name));
}

/// Cargo lists the sources of each output in a file beside it.
bool Programs::is_listed_by_cargo(const std::string& path, const std::string& source) {
  const auto list = content_of(join_path(parent_of(path), std::string(stem_of(path)) + ".d")).value_or("");
  const auto word = " " + join_path(workspace_, source);
  return list.find(word + " ") != std::string::npos || list.find(word + "\n") != std::string::npos;
}

const std::vector<std::string>& Programs::includers_of(const std::string& header) {
  const auto [found, is_new] = includers_.try_emplace(header);
  if (!is_new) return found->second;
  std::string output;
  const auto id = fmt::format("{}-{}", job_id_, includers_.size());
  collect_output(test_report::build_finder(id, {workspace_, header, "0", "includers"}), guest_, kMiB,
                 [&](std::string_view bytes) { output += bytes; });
  for (const auto name : split(output, '\n')) {
    if (!name.empty()) found->second.emplace_back(name);
  }
  return found->second;
}

const std::optional<std::string>& Programs::content_of(const std::string& path) {
  constexpr std::int64_t kMostBytes = 32 * kMiB;
  const auto [found, is_new] = contents_.try_emplace(path);
  std::string content;
  if (is_new && !guest_.read(path, Links::follow, kMostBytes - bytes_read_,
                             [&](std::string_view bytes) { content += bytes; })) {
    bytes_read_ += std::ssize(content);
    found->second = std::move(content);
  }
  return found->second;
}

}  // namespace sandbox::project

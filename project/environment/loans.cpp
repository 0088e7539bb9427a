#include "project/environment/loans.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/byte_size.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"

namespace sandbox::environment {
namespace {

constexpr std::size_t kMostLentFiles = 500'000;
constexpr std::int64_t kMostLentBytes = 10 * kGiB;

/// The kernel's, the engine's and our own.
bool is_no_part_of_image(const std::string& path) {
  static const RE2 added(R"(proc|sys|dev|etc/(?:hosts|hostname|resolv\.conf)|\.sandbox-mcp[^/]*)",
                         RE2::Latin1);
  return RE2::FullMatch(path, added);
}

class LoanCarrier {
 public:
  LoanCarrier(FileTree& lender, TreeSink& sink, std::string folder)
      : lender_(lender), sink_(sink), folder_(std::move(folder)) {
    for (const auto* part : {"", "/files"}) sink_.add({folder_ + part, FileKind::folder, 0755});
  }

  void take(const std::string& pattern) {
    std::vector<FileInfo> matches{{.kind = FileKind::folder}};
    const auto wanted = normalise_path(pattern);
    for (const auto name : split(wanted, '/')) {
      if (!name.empty()) matches = entries_named(name, matches);
    }
    if (matches.empty() && pattern.find_first_of("*?[") == std::string::npos)
      throw Error(ErrorCode::invalid_argument, fmt::format("It has no {}.", printable(wanted)));
    for (auto& match : matches) {
      if (const auto real = as_folder(match)) {
        take_contents(*real);
        continue;
      }
      // A link that is named stands for its target.
      match.kind = FileKind::file;
      match.permissions &= match.link_target.empty() ? 0777U : 0755U;
      match.link_target.clear();
      send(match, fmt::format("{}/files/{}", folder_, base_name(match.path)));
    }
  }

 private:
  /// With its links resolved.
  std::optional<std::string> as_folder(const FileInfo& entry) {
    if (entry.kind == FileKind::folder) return entry.path;
    const auto unread = lender_.read(entry.path, Links::follow, 0, [](std::string_view /*bytes*/) {});
    return unread && unread->reason == Unread::folder ? std::optional(unread->path) : std::nullopt;
  }

  std::vector<FileInfo> entries_of(const Strings& folders) {
    std::vector<FileInfo> entries;
    lender_.list(folders, [&](FileInfo entry) {
      if (++listed_ > kMostLentFiles) throw too_much();
      if (entry.kind != FileKind::other && !is_no_part_of_image(entry.path))
        entries.push_back(std::move(entry));
    });
    return entries;
  }

  std::vector<FileInfo> entries_named(std::string_view pattern, const std::vector<FileInfo>& parents) {
    Strings folders;
    for (const auto& parent : parents) {
      if (auto real = as_folder(parent)) folders.push_back(std::move(*real));
    }
    auto entries = entries_of(folders);
    std::erase_if(entries, [&](const FileInfo& entry) {
      return !path_matches(pattern, base_name(entry.path), DotFiles::matched);
    });
    return entries;
  }

  void take_contents(const std::string& top) {
    const auto place = folder_ + "/contents";
    sink_.add({place, FileKind::folder, 0755});
    for (Strings folders{top}; !folders.empty();) {
      for (const auto& entry : entries_of(std::exchange(folders, {}))) {
        send(entry, join_path(place, entry.path.substr(top.empty() ? 0 : top.size() + 1)));
        if (entry.kind == FileKind::folder) folders.push_back(entry.path);
      }
    }
  }

  void send(const FileInfo& entry, std::string place) {
    auto copy = entry;
    copy.path = std::move(place);
    sink_.add(copy);
    if (entry.kind != FileKind::file) return;
    const auto unread = lender_.read(entry.path, Links::follow, bytes_left_, [&](std::string_view bytes) {
      bytes_left_ -= std::ssize(bytes);
      sink_.write(bytes);
    });
    if (unread && unread->reason == Unread::too_large) throw too_much();
    if (unread)
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("Its /{} leads to no file.", printable(entry.path)));
  }

  static Error too_much() {
    return {ErrorCode::invalid_argument, fmt::format("That is over {} files or {}: copy less.",
                                                     kMostLentFiles, format_byte_size(kMostLentBytes))};
  }

  FileTree& lender_;
  TreeSink& sink_;
  std::string folder_;
  std::size_t listed_ = 0;
  std::int64_t bytes_left_ = kMostLentBytes;
};

}  // namespace

void carry_loan(const Loan& loan, FileTree& lender, Guest& borrower) {
  borrower.unpack(Guest::IfWritten::replace, [&](TreeSink& sink) {
    LoanCarrier carrier(lender, sink, loan.folder);
    for (const auto& path : loan.paths) carrier.take(path);
  });
}

}  // namespace sandbox::environment

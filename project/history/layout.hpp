#pragma once

#include <map>

#include "project/history/scratch.hpp"

// A *history* is the files of a sandbox's `.git`, as the server made them.
//
// Its commits are the host's. Where one has files that the sandbox must not see, a ref under `refs/replace/`
// has git show a *view* in place of its tree: a tree with only the project's files that may go in.
namespace sandbox::project {

/// Each commit or tag that has come from the host leads to all that is the host's.
inline constexpr const char* kHostTipsFile = "host-tips";
/// When the index was made, by which git knows the files that may have changed unseen.
inline constexpr const char* kIndexDateFile = "index-date";
inline constexpr const char* kOuterAttributesFile = "info/outer-attributes";
inline constexpr std::string_view kViewRefs = "refs/replace/";
inline constexpr std::string_view kBranchRefs = "refs/heads/";

/// Ids by name.
using Refs = std::map<std::string, std::string>;

/// As `packed-refs` has them. A line that is not well-formed is left out.
Refs parse_refs(const std::string& text);
std::string format_refs(const Refs& refs);

/// The commit that a `HEAD` with this text leads to. Empty before the first one.
std::string resolve_head(std::string_view head, const Refs& refs);

/// `settings` has those of the host's that `kCopiedSettings` matches, by their names in lower case.
std::string repository_config(const std::string& object_format,
                              const std::map<std::string, std::string>& settings);
inline constexpr const char* kCopiedSettings = R"(^(user\.(name|email)|core\.(autocrlf|eol|filemode))$)";

/// For a repository that lacks objects on purpose, so that `git gc` and `git fsck` accept that.
inline constexpr std::string_view kPartialConfig = "[extensions]\n\tpartialClone = withheld\n";

/// Without that, since git would take the server's scratch repository for partial too.
std::string scratch_config(const StoredFiles& history, const Depot& depot);

/// Whether the two differ in their current commit or their tags, and so in the version that git would give.
bool describes_otherwise(const StoredFiles& one, const StoredFiles& other, const Depot& depot);

}  // namespace sandbox::project

#include "project/environment/sources/dockerfile/copying.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/scripts.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

/// A larger folder is taken for source, since what comes before the source is held in memory.
constexpr std::size_t kMaxFilesBeforeSource = 200;

}  // namespace

std::string Copier::Order::target_word() const { return shell_word(is_into_folder ? target + "/" : target); }

std::string Copier::absolute(const std::string& path) const {
  const bool is_absolute = path.starts_with('/') || path.starts_with("${");
  return normalise_path(is_absolute ? path : draft_.workdir + "/" + path);
}

void Copier::read_flags(const Instruction& instruction, Order& order) const {
  for (const auto& [name, word] : instruction.flags) {
    const auto value = scope_.expand(word);
    if (name == "from") {
      order.from = text_of_value(value);
    } else if (name == "chown" || name == "chmod") {
      order.script += fmt::format("{}={}\n", name == "chown" ? "owner" : "mode", shell_word(value));
    } else if (name == "parents") {
      order.keeps_parents = value != "false";
    } else if (name == "exclude") {
      order.excluded.push_back("**/" + text_of_value(value));
    } else if (name == "checksum") {
      if (!RE2::FullMatch(value, "sha256:([0-9a-f]{64})", &order.checksum))
        throw BadInstruction("--checksum must be sha256: and 64 hexadecimal digits");
    } else if (name != "link" && name != "keep-git-dir") {
      throw BadInstruction(shown_name("--" + name) + " is not supported: take it out");
    }
  }
}

void Copier::copy(const Instruction& instruction) {
  static const RE2 address(R"(^(\w+://|git@))");
  auto words = instruction.list().value_or(dockerfile_words(instruction.arguments, scope_.escape));
  if (words.size() < 2) throw BadInstruction(instruction.name + " needs a source and a destination");
  const auto target = scope_.expand(words.back());
  words.pop_back();
  Order order{.title = instruction.name + " " + instruction.arguments,
              .target = absolute(target),
              .is_into_folder = words.size() > 1 || target.ends_with('/') || base_name(target) == ".",
              .unpacks = instruction.name == "ADD"};
  read_flags(instruction, order);
  if (!order.from.empty()) {
    order.title = fmt::format("COPY --from={} {}", order.from, instruction.arguments);
    for (auto& word : words) word = scope_.expand(word);
    return borrow(words, order);
  }

  auto heredoc = instruction.heredocs.begin();
  for (const auto& word : words) {
    if (word.starts_with("<<") && heredoc != instruction.heredocs.end()) {
      const auto text =
          heredoc->expands ? scope_.expand_heredoc(heredoc->text) : literal_value(heredoc->text);
      order.script +=
          fmt::format("write {} {} {}\n", shell_word(text),
                      quote_command({std::string(base_name(heredoc->name))}), order.target_word());
      order.has_work = true;
      draft_.may_make_users |= makes_users(text);
      ++heredoc;
    } else if (const auto source = scope_.expand(word); RE2::PartialMatch(source, address)) {
      if (instruction.name != "ADD") throw BadInstruction("COPY takes no URL: use ADD");
      download(source, order);
    } else {
      take_files(text_of_value(source), order);
    }
  }
  if (order.has_work) draft_.arrange(order.title, order.script);
}

void Copier::bind(const std::string& from, const std::string& source, const std::string& target) {
  Order order{.title = fmt::format("COPY {}{} {}", from.empty() ? "" : "--from=" + from + " ",
                                   quote_command({source}), shell_word(target)),
              .target = absolute(target),
              .from = from};
  if (!from.empty()) return borrow({literal_value(source)}, order);
  take_files(source, order);
  if (order.has_work) draft_.arrange(order.title, order.script);
}

void Copier::borrow(const Strings& paths, const Order& order) {
  if (order.keeps_parents || !order.excluded.empty())
    throw BadInstruction("--parents and --exclude do not go with --from here: name each path");
  Loan loan{.lender = find_lender_(order.from),
            .folder = fmt::format(".sandbox-mcp-loan-{}", draft_.recipe.steps.size())};
  for (const auto& path : paths) {
    if (has_variables(path))
      throw BadInstruction(shown_name(path) +
                           " depends on a variable that this stage does not set: write it out");
    loan.paths.push_back(normalise_path(text_of_value(path)));
  }
  // What a stage has installed may be private, so no package manager gets its own access after it.
  if (!loan.lender->steps.empty()) draft_.stage = std::max(draft_.stage, Stage::install);
  draft_.recipe.inputs.insert(loan.lender->inputs.begin(), loan.lender->inputs.end());
  for (const auto& warning : loan.lender->warnings) draft_.warn(warning);
  const auto script =
      fmt::format("{}receive {} {} {}", order.script, shell_word(draft_.in_workspace(loan.folder)),
                  order.target_word(), quote_command({loan.lender->files_owner}));
  draft_.arrange(order.title, script).loan = std::move(loan);
}

void Copier::download(const std::string& url, Order& order) {
  const auto path = url.substr(0, url.find_first_of("?#"));
  if (!(url.starts_with("https://") || url.starts_with("http://")) || path.ends_with(".git"))
    throw BadInstruction(
        "ADD can only download a file, over HTTP or HTTPS. For a repository, use RUN git clone");
  const auto name = base_name(path).empty() ? "download" : std::string(base_name(path));
  order.script += fmt::format("{}download {} {} {} {}\n", curl_installer(), shell_word(url), shell_word(name),
                              order.target_word(), order.checksum);
  order.has_work = true;
}

void Copier::take_files(const std::string& glob, Order& order) {
  // However large the project is, it need not be listed.
  if (normalise_path(glob) == "/" && context_.folder().empty()) return draft_.link(order.target, "");
  const auto matches = context_.find(glob, order.excluded);
  if (matches.empty() && glob.find_first_of("*?[") == std::string::npos) {
    draft_.warn(fmt::format("The Dockerfile's copy of {} was left out: it is missing, ignored or a secret.",
                            shown_name(glob)));
  }
  if (matches.size() > 1) order.is_into_folder = true;
  for (const auto& match : matches) take(match, order);
}

void Copier::take(const BuildContext::Match& match, Order& order) {
  static const RE2 archive(R"(\.(tar(\.(gz|bz2|xz|zst))?|t[gx]z|tbz2?)$)");
  const auto path = join_path(context_.folder(), match.name);
  const auto name = literal_value(match.name);
  const bool goes_inside = !match.is_folder && (order.is_into_folder || order.target == draft_.workdir);
  const auto place = join_path(order.target, order.keeps_parents ? name : goes_inside ? base_name(name) : "");
  const bool is_in_place = place == join_path(draft_.workdir, name);
  const bool is_source =
      match.files.size() > kMaxFilesBeforeSource || std::ranges::any_of(match.files, is_source_code);

  // Source waits for its own stage, where no host could receive it, and edits to it keep the cache's key.
  if (is_source) {
    if (manifests_folder_ && place == join_path(*manifests_folder_, name))
      return draft_.link(*manifests_folder_, context_.folder());
    const bool is_linked = is_within(draft_.resolve(place), draft_.in_workspace(""));
    if (match.is_folder && (match.name.empty() || (place == draft_.workdir && !is_linked)))
      return draft_.link(place, path);
    if (is_in_place) return draft_.link(draft_.workdir, context_.folder());
    draft_.stage = Stage::source;
    draft_.warn(
        fmt::format("Later edits do not reach the copy of {} in {}.", shown_name(path), shown_name(place)));
  } else if (is_in_place && names_dependencies(path) && draft_.workdir != "/") {
    manifests_folder_ = draft_.workdir;
  }

  const bool is_there = draft_.resolve(place) == draft_.in_workspace(path);
  if (is_there && draft_.stage == Stage::source) return;
  for (const auto& file : match.files) {
    if (!is_source) draft_.bring(file);
  }
  if (is_there) return;
  const bool unpacks = order.unpacks && !match.is_folder && RE2::PartialMatch(path, archive);
  order.script +=
      fmt::format("{} {} {}\n", unpacks ? "unpack" : "copy", shell_word(draft_.in_workspace(path)),
                  order.keeps_parents ? shell_word(place) : order.target_word());
  order.has_work = true;
}

void Copier::finish() {
  if (draft_.stage != Stage::source && manifests_folder_ && is_within(draft_.workdir, *manifests_folder_))
    draft_.link(*manifests_folder_, context_.folder());
}

}  // namespace sandbox::environment

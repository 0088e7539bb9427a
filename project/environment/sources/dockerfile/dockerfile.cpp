#include "project/environment/sources/dockerfile/dockerfile.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "core/model/job.hpp"
#include "project/environment/sources/commands.hpp"
#include "project/environment/sources/dockerfile/copying.hpp"
#include "project/environment/sources/sources.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

// Each step holds all the variables, so both are bounded.
constexpr std::size_t kMaxDockerfileSteps = 500;
constexpr std::size_t kMaxDockerfileVariableBytes = 200'000;
constexpr std::size_t kMaxLenders = 16;

/// The server's own stands for the engine's.
std::map<std::string, std::string> platform_arguments() {
#ifdef __aarch64__
  const std::string architecture = "arm64";
#else
  const std::string architecture = "amd64";
#endif
  std::map<std::string, std::string> values;
  for (const std::string side : {"BUILD", "TARGET"}) {
    values.insert({{side + "PLATFORM", "linux/" + architecture},
                   {side + "OS", "linux"},
                   {side + "ARCH", architecture},
                   {side + "VARIANT", ""}});
  }
  return values;
}

/// The Dockerfile's folder, unless it copies something that only the project's top has.
std::string guess_context(const std::string& path, const DockerfileText& text, const ProjectFiles& files) {
  std::string folder(parent_of(path));
  const BuildContext beside(files, folder, path);
  const BuildContext top(files, "", path);
  bool needs_folder = false;
  for (const auto& instruction : text.instructions) {
    if (folder.empty() || (instruction.name != "COPY" && instruction.name != "ADD")) continue;
    const auto words = instruction.list().value_or(dockerfile_words(instruction.arguments, text.escape));
    for (std::size_t at = 0; at + 1 < words.size(); ++at) {
      if (normalise_path(words[at]) == "/") continue;
      const bool is_beside = !beside.find(words[at], {}).empty();
      if (!is_beside && !top.find(words[at], {}).empty()) return "";
      needs_folder |= is_beside;
    }
  }
  return needs_folder || std::ranges::any_of(files.under(folder), names_dependencies) ? folder : "";
}

struct DockerfileStage {
  /// In lower case.
  std::string name;
  std::string image;
  std::optional<std::size_t> parent;
  std::vector<Instruction> instructions;
};

/// By the number of their stage, or by their image.
using Lenders = std::map<std::string, std::shared_ptr<const Recipe>>;

// NOLINTBEGIN(misc-no-recursion): a stage borrows only from earlier ones, of which there are few.
class DockerfileReader {
 public:
  DockerfileReader(const DockerBuild& build, const DockerfileText& text, Draft& draft, Lenders& lenders)
      : build_(build),
        text_(text),
        draft_(draft),
        lenders_(lenders),
        scope_{.escape = text.escape, .values = platform_arguments()},
        copier_(
            draft,
            {draft.files, build.context ? *build.context : guess_context(build.dockerfile, text, draft.files),
             build.dockerfile},
            scope_, [this](const std::string& name) { return lender_named(name); }) {}

  /// The target, or else a stage that lends to it.
  void read(std::optional<std::size_t> lending_stage = {}) try {
    for (const auto& instruction : text_.instructions) sort_into_stage(instruction);
    line_ = 0;
    const auto chain = chain_to(lending_stage ? *lending_stage : target());
    global_arguments_ = std::exchange(scope_.values, {});
    draft_.recipe.image = stages_[chain.front()].image;
    draft_.variables.emplace();
    for (const auto stage : chain) {
      stage_ = stage;
      for (const auto& instruction : stages_[stage].instructions) follow(instruction);
    }
    if (!lending_stage) copier_.finish();
  } catch (const BadInstruction& fault) {
    throw BadDocument(build_.dockerfile, line_, fault.what());
  }

 private:
  std::shared_ptr<const Recipe> lender_named(const std::string& name) {
    auto stage = stage_named(name);
    if (std::size_t number = 0; RE2::FullMatch(name, R"((\d+))", &number)) stage = number;
    if (stage && *stage >= stage_)
      throw BadInstruction("the stage " + shown_name(name) + " must come before this one");
    auto& lender = lenders_[stage ? std::to_string(*stage) : name];
    if (lender) return lender;
    if (lenders_.size() > kMaxLenders)
      throw BadInstruction(fmt::format("it copies from over {} stages and images: join some", kMaxLenders));
    Draft draft(draft_.files, draft_.workspace, EnvironmentSource::dockerfile);
    draft.recipe.image = name;
    if (stage) DockerfileReader(build_, text_, draft, lenders_).read(stage);
    if (draft.stage == Stage::source) {
      throw BadInstruction(
          fmt::format("the stage {} is built from the project's source, so no edit would reach this copy. "
                      "Test in that stage "
                      "instead: name it as build.target in a devcontainer.json",
                      shown_name(name)));
    }
    draft.recipe.files_owner = draft.user;
    draft.settle_user("");
    return lender = std::make_shared<const Recipe>(draft.finish());
  }

  void sort_into_stage(const Instruction& instruction) {
    line_ = instruction.line;
    if (instruction.name == "FROM") return begin_stage(instruction);
    if (!stages_.empty()) return stages_.back().instructions.push_back(instruction);
    if (instruction.name != "ARG") throw BadInstruction("only ARG may come before FROM");
    declare_arguments(instruction);
  }

  void begin_stage(const Instruction& from) {
    const auto words = dockerfile_words(from.arguments, scope_.escape);
    if (words.size() != 1 && (words.size() != 3 || to_upper(words[1]) != "AS"))
      throw BadInstruction("write FROM IMAGE, or FROM IMAGE AS NAME");
    DockerfileStage stage{.name = words.size() == 3 ? to_lower(words[2]) : "",
                          .image = text_of_value(scope_.expand(words[0])),
                          .instructions = {from}};
    if (!stage.image.empty()) stage.parent = stage_named(stage.image);
    stages_.push_back(std::move(stage));
  }

  std::optional<std::size_t> stage_named(const std::string& name) const {
    const auto found = std::ranges::find(stages_, to_lower(name), &DockerfileStage::name);
    if (found == stages_.end()) return std::nullopt;
    return static_cast<std::size_t>(found - stages_.begin());
  }

  std::size_t target() const {
    if (stages_.empty()) throw BadInstruction("it has no FROM: add one that names an image");
    const auto index = build_.target.empty() ? stages_.size() - 1 : stage_named(build_.target);
    if (!index)
      throw BadInstruction("no stage is called " + shown_name(build_.target) + ": correct the target");
    return *index;
  }

  std::vector<std::size_t> chain_to(std::optional<std::size_t> index) const {
    std::vector<std::size_t> chain;
    for (; index; index = stages_[*index].parent) chain.insert(chain.begin(), *index);
    return chain;
  }

  void follow(const Instruction& instruction) {
    static const RE2 ignored("CMD|ENTRYPOINT|EXPOSE|LABEL|HEALTHCHECK|VOLUME|STOPSIGNAL|MAINTAINER");
    line_ = instruction.line;
    const auto& name = instruction.name;
    if (draft_.recipe.steps.size() > kMaxDockerfileSteps)
      throw BadInstruction(fmt::format("it has over {} steps: join some", kMaxDockerfileSteps));
    if (RE2::FullMatch(name, ignored)) return;
    if (name == "FROM") return check_image();
    if (name == "COPY" || name == "ADD") return copier_.copy(instruction);
    if (name == "ARG") return declare_arguments(instruction);
    if (name == "ENV") return set_variables(instruction);
    if (name == "RUN") return run(instruction);
    if (name == "WORKDIR") return enter_folder(instruction);
    if (name == "USER") return change_user(instruction);
    if (name == "ONBUILD") return warn("ONBUILD was ignored");
    if (name != "SHELL")
      throw BadInstruction("it does not start with an instruction. Does the line before lack a \\?");
    shell_ = instruction.list().value_or(Strings());
    if (shell_.empty()) throw BadInstruction(R"(SHELL takes a JSON list, such as ["/bin/bash", "-c"])");
  }

  void warn(const std::string& clause) {
    draft_.warn(fmt::format("{}, line {}: {}.", printable(build_.dockerfile), line_, clause));
  }

  void check_image() const {
    if (draft_.recipe.image.empty())
      throw BadInstruction("the image's name is empty: give its ARG a default");
    if (draft_.recipe.image == "scratch")
      throw BadInstruction("FROM scratch has no shell: start from an image with one");
  }

  void set_for_steps(const std::string& name, const std::string& value) {
    variable_bytes_ += name.size() + value.size();
    if (variable_bytes_ > kMaxDockerfileVariableBytes)
      throw BadInstruction("the variables take over 200 KB: put some in a file");
    scope_.values[name] = value;
    if (draft_.variables && is_variable_name(name)) draft_.variables->push_back(name + "=" + value);
  }

  void declare_arguments(const Instruction& instruction) {
    for (const auto& word : dockerfile_words(instruction.arguments, scope_.escape)) {
      const auto name = word.substr(0, word.find('='));
      if (from_env_.contains(name)) continue;
      if (build_.arguments.contains(name)) {
        set_for_steps(name, literal_value(build_.arguments.at(name)));
      } else if (name != word) {
        set_for_steps(name, scope_.expand(word.substr(name.size() + 1)));
      } else if (global_arguments_.contains(name)) {
        set_for_steps(name, global_arguments_.at(name));
      }
    }
  }

  void set_variables(const Instruction& instruction) {
    auto words = dockerfile_words(instruction.arguments, scope_.escape);
    if (words.size() > 1 && words[0].find('=') == std::string::npos)
      words = {fmt::format("{}={}", words[0],
                           trim(std::string_view(instruction.arguments).substr(words[0].size())))};
    // Those of one line do not see each other.
    const auto before = scope_;
    for (const auto& word : words) {
      const auto equals = word.find('=');
      if (equals == std::string::npos)
        throw BadInstruction("write ENV NAME=value, with quotes around any spaces");
      const auto name = text_of_value(before.expand(word.substr(0, equals)));
      if (!is_variable_name(name)) {
        warn(fmt::format("{} was left out, since a shell cannot take that name", shown_name(name)));
        continue;
      }
      const auto value = before.expand(word.substr(equals + 1));
      set_for_steps(name, value);
      from_env_.insert(name);
      draft_.recipe.variables.push_back(fmt::format("{}={}", name, value));
      // The value may hold the variable's old one, which has now gone.
      if (value.find("${" + name + "}") != std::string::npos) scope_.values[name] = "${" + name + "}";
    }
  }

  void enter_folder(const Instruction& instruction) {
    if (instruction.arguments.empty()) throw BadInstruction("WORKDIR needs a folder");
    draft_.workdir = copier_.absolute(scope_.expand(instruction.arguments));
    const auto folder = shell_word(draft_.workdir);
    draft_.arrange("mkdir -p " + folder,
                   fmt::format("owner={}\nmake_folder {}", quote_command({draft_.user}), folder));
  }

  void change_user(const Instruction& instruction) {
    const auto user = scope_.expand(instruction.arguments);
    draft_.user = has_variables(user) ? "" : text_of_value(user);
    if (draft_.user.empty())
      warn("USER depends on a variable that this file does not set, so the image's own is used");
  }

  void mount(const std::string& description) {
    std::map<std::string, std::string> options{{"type", "bind"}, {"source", "."}};
    for (const auto option : split(description, ',')) {
      const auto equals = std::min(option.find('='), option.size());
      auto key = to_lower(option.substr(0, equals));
      if (key == "src") key = "source";
      if (key == "dst" || key == "destination") key = "target";
      options[key] = option.substr(std::min(equals + 1, option.size()));
    }
    const auto& type = options["type"];
    if (type == "secret" || type == "ssh")
      throw BadInstruction(
          "no secret or SSH agent enters a sandbox: take out this mount. The server adds your registry "
          "logins itself");
    if (type == "cache" || type == "tmpfs") return;
    if (type != "bind" || options["target"].empty())
      throw BadInstruction("a mount needs a known type and a target");
    copier_.bind(text_of_value(options["from"]), text_of_value(options["source"]), options["target"]);
  }

  void run(const Instruction& instruction) {
    bool is_offline = false;
    for (const auto& [name, word] : instruction.flags) {
      if (name == "mount") {
        mount(scope_.expand(word));
      } else if (name == "network" && word != "host") {
        is_offline = word == "none";
      } else if (name != "security" || word != "sandbox") {
        throw BadInstruction(shown_name("--" + name) + " asks for what a sandbox does not have: take it out");
      }
    }
    const auto list = instruction.list();
    if (list ? list->empty() : instruction.arguments.empty()) throw BadInstruction("RUN needs a command");
    const auto command = list ? quote_command(*list) : shell_text(instruction);
    auto& step = draft_.run(command, list ? *list : through_shell(command));
    if (is_offline) step.access = Access::offline;
  }

  std::string shell_text(const Instruction& instruction) const {
    const auto& heredocs = instruction.heredocs;
    if (heredocs.size() == 1 && dockerfile_words(instruction.arguments, scope_.escape).size() == 1)
      return heredocs[0].text;
    auto text = instruction.arguments;
    for (const auto& heredoc : heredocs) text += "\n" + heredoc.text + heredoc.name;
    return text;
  }

  Strings through_shell(const std::string& command) const {
    if (command.starts_with("#!")) {
      return {"/bin/sh", "-ec",
              R"(file=$(mktemp); trap 'rm "$file"' EXIT; printf %s "$0" >"$file"; chmod +x "$file"; "$file")",
              command};
    }
    auto argv = shell_;
    argv.push_back(command);
    return argv;
  }

  const DockerBuild& build_;
  const DockerfileText& text_;
  Draft& draft_;
  Lenders& lenders_;
  DockerfileScope scope_;
  Copier copier_;
  std::vector<DockerfileStage> stages_;
  std::map<std::string, std::string> global_arguments_;
  /// No ARG overrides these.
  std::set<std::string> from_env_;
  Strings shell_{"/bin/sh", "-c"};
  std::size_t variable_bytes_ = 0;
  std::size_t stage_ = 0;
  std::size_t line_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void add_dockerfile(const DockerBuild& build, Draft& draft) {
  if (!draft.files.has(build.dockerfile))
    throw BadDocument(build.dockerfile, 0, "the project has no such file, or it is ignored");
  draft.recipe.inputs.insert(build.dockerfile);
  const auto text = parse_dockerfile(build.dockerfile, draft.files.text(build.dockerfile));
  Lenders lenders;
  DockerfileReader(build, text, draft, lenders).read();
}

Recipe from_dockerfile(const std::string& path, const ProjectFiles& files, const std::string& workspace) {
  Draft draft(files, workspace, EnvironmentSource::dockerfile);
  add_dockerfile({.dockerfile = path}, draft);
  draft.settle_user(draft.user);
  return draft.finish();
}

}  // namespace sandbox::environment

#pragma once

#include "project/environment/sources/dockerfile/context.hpp"
#include "project/environment/sources/dockerfile/scope.hpp"
#include "project/environment/sources/dockerfile/syntax.hpp"
#include "project/environment/sources/draft.hpp"

namespace sandbox::environment {

/// Turns a Dockerfile's copies into steps. Its functions throw `BadInstruction`.
class Copier {
 public:
  Copier(Draft& draft, BuildContext context, const DockerfileScope& scope)
      : draft_(draft), context_(std::move(context)), scope_(scope) {}

  /// COPY or ADD.
  void copy(const Instruction& instruction);
  /// A bind mount, as a copy that stays. `target` is a value.
  void bind(const std::string& source, const std::string& target);
  /// A Dockerfile for development may leave it to a mount to put the source beside its manifests.
  void finish();

  /// A value, which may be relative to the current WORKDIR.
  std::string absolute(const std::string& path) const;

 private:
  struct Order {
    std::string title;
    /// An absolute value.
    std::string target;
    bool is_into_folder = false;
    bool keeps_parents = false;
    bool unpacks = false;
    std::string checksum;
    Strings excluded;
    /// The step's, as far as it is known.
    std::string script;
    bool has_work = false;

    std::string target_word() const;
  };

  void read_flags(const Instruction& instruction, Order& order) const;
  void download(const std::string& url, Order& order);
  void take_files(const std::string& glob, Order& order);
  void take(const BuildContext::Match& match, Order& order);

  Draft& draft_;
  BuildContext context_;
  const DockerfileScope& scope_;
  /// Where manifests were last put as they lie in the context.
  std::optional<std::string> manifests_folder_;
};

/// For `COPY --from` and its like.
[[noreturn]] void refuse_other_image();

}  // namespace sandbox::environment

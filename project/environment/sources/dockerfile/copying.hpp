#pragma once

#include "project/environment/sources/dockerfile/context.hpp"
#include "project/environment/sources/dockerfile/scope.hpp"
#include "project/environment/sources/dockerfile/syntax.hpp"
#include "project/environment/sources/draft.hpp"

namespace sandbox::environment {

/// Turns a Dockerfile's copies into steps. Its functions throw `BadInstruction`.
class Copier {
 public:
  /// Gives the recipe of the stage or the image with this name.
  using FindLender = std::function<std::shared_ptr<const Recipe>(const std::string&)>;

  Copier(Draft& draft, BuildContext context, const DockerfileScope& scope, FindLender find_lender)
      : draft_(draft), context_(std::move(context)), scope_(scope), find_lender_(std::move(find_lender)) {}

  /// COPY or ADD.
  void copy(const Instruction& instruction);
  /// A bind mount, as a copy that stays. `target` is a value, and `from` is empty for the context.
  void bind(const std::string& from, const std::string& source, const std::string& target);
  /// A Dockerfile for development may leave it to a mount to put the source beside its manifests.
  void finish();

  /// A value, which may be relative to the current WORKDIR.
  std::string absolute(const std::string& path) const;

 private:
  struct Order {
    std::string title;
    /// An absolute value.
    std::string target;
    /// The stage or image. Empty for the context.
    std::string from;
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
  void borrow(const Strings& paths, const Order& order);
  void download(const std::string& url, Order& order);
  void take_files(const std::string& glob, Order& order);
  void take(const BuildContext::Match& match, Order& order);

  Draft& draft_;
  BuildContext context_;
  const DockerfileScope& scope_;
  FindLender find_lender_;
  /// Where manifests were last put as they lie in the context.
  std::optional<std::string> manifests_folder_;
};

}  // namespace sandbox::environment

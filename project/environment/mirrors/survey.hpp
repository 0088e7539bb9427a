#pragma once

#include <map>
#include <optional>
#include <string>

#include "project/environment/documents.hpp"
#include "project/environment/mirrors/address.hpp"
#include "project/environment/mirrors/mirrors.hpp"

namespace sandbox::environment {

struct UserSetting {
  std::string value;
  /// The file or the variable, for a warning to name.
  std::string origin;
};
using UserSettings = std::map<std::string, UserSetting>;

/// Empty if there is none.
UserSetting setting_at(const UserSettings& settings, const std::string& key);
/// Empty if all are.
std::string first_filled(const Strings& texts);
/// The pieces between white space.
Strings words_in(std::string_view text);

/// One reading of the user's settings: where they are, and what has been found. What cannot be used becomes a
/// warning.
class MirrorSurvey {
 public:
  MirrorSurvey(const Settings& settings, std::string system_root);

  const Environment& variables() const { return settings_.environment; }
  std::string variable(const std::string& name) const;
  /// Fills in `${PREFIXNAME}`, which may end in `?`, `-default` or `:-default`. One that is unset stays.
  std::string expand(const std::string& text, const std::string& prefix = "") const;

  std::string in_home(const std::string& name) const;
  std::string in_user_config(const std::string& name) const;
  Strings in_system_configs(const std::string& name) const;
  std::string in_system(const std::string& path) const { return system_root_ + path; }

  /// Nothing if the path is empty, or the file is missing or unusable.
  std::optional<std::string> read(const std::string& path);
  /// Null in those cases.
  Json read(const std::string& path, Json (*parse)(const std::string&, std::string_view));

  /// Nothing if the setting is empty or unusable.
  std::optional<RegistryAddress> address(const UserSetting& setting);
  /// Makes it a registry. A login in its URL comes before `login`.
  void admit(const RegistryAddress& address, const UserSetting& login);
  /// Takes the name of a file of certificate authorities, if it is not empty.
  void trust(const UserSetting& file);

  /// Sets a variable in the sandbox, unless the value is empty.
  void set(const std::string& name, const std::string& value);
  /// Adds `text` to a file in the sandbox, whose path is shell text. An image's own file is first moved aside
  /// if a line of it matches `clash`.
  void write(const std::string& path, const std::string& clash, const std::string& text);
  /// `fault` is a clause.
  void warn(const std::string& origin, const std::string& fault);

  Mirrors take() { return std::move(found_); }

 private:
  std::optional<std::string> absolute(const std::string& path, const std::string& origin);
  bool holds_secret_variable(const std::string& text) const;

  const Settings& settings_;
  std::string system_root_;
  Mirrors found_;
};

}  // namespace sandbox::environment

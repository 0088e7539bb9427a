#pragma once

#include <string>

#include <nlohmann/json.hpp>

namespace sandbox::test_report {

/// A `package.json`. Whatever it lacks, or has in the wrong form, is empty.
class Manifest {
 public:
  explicit Manifest(const std::string& text);

  bool is_valid() const { return json_.is_object(); }
  bool has(const char* key) const { return json_.contains(key); }
  std::string text_at(const char* key) const;
  std::string script(const std::string& name) const;
  /// The one that `npm init` writes does not count.
  bool has_test_script() const;
  bool depends_on(const char* package) const;

 private:
  nlohmann::json json_;
};

}  // namespace sandbox::test_report

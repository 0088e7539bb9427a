#include "project/results/test_report/detection/project.hpp"

namespace sandbox::test_report {
namespace {

/// What the project's bundle may hold.
struct Gems {
  explicit Gems(const Project& project) {
    static const Pattern list(R"(^(?:Gemfile(?:\.lock)?|gems\.(?:rb|locked)|[^/]*\.gemspec)$)");
    for (const auto& name : project.matching(list)) text += project.text(name) + "\n";
    if (project.has("Gemfile") || project.has("gems.rb")) launcher = "bundle exec ";
  }

  std::string text;
  std::string launcher;
};

bool has_rspec_suite(const Project& project, const Gems& gems) {
  static const Pattern spec_file(R"(^spec/[^/]*\.rb$)");
  static const Pattern minitest(R"(require[ (]+["']minitest)");
  static const Pattern rspec(R"((?m)^[^#\n]*["']rspec(?:-core|-rails)?["'])");
  if (project.has(".rspec")) return true;
  if (project.any_has(spec_file, minitest)) return false;
  // Specs may all lie in deeper folders, but a gem beside a folder of other tests proves little.
  static const Pattern test_file(R"(^test/[^/]*\.rb$)");
  return !project.matching(spec_file).empty() ||
         (rspec.find(gems.text) && project.matching(test_file).empty());
}

std::optional<std::string> rake_test_task(const Project& project, const Gems& gems) {
  static const Pattern rakefile(R"(^[Rr]akefile(?:\.rb)?$)");
  static const Pattern plain(R"((?m)^[^#\n]*(?:TestTask\.(?:new|create)(?:\(\))?\s*(?:do\b|\{|$)|Hoe\.spec|)"
                             R"(TestTask\.(?:new|create)[ (]+[:"']?test\b))");
  static const Pattern named(R"((?m)^[^#\n]*TestTask\.(?:new|create)[ (]+[:"']?(\w{1,40}))");
  static const Pattern rake(R"((?m)^[^#\n]*["']rake["']|^ +rake \()");
  const auto files = project.matching(rakefile);
  // Bundler starts no program that is not in the bundle.
  if (files.empty() || (!gems.launcher.empty() && !rake.find(gems.text))) return std::nullopt;
  const auto text = project.text(files.front());
  if (plain.find(text)) return "rake test";
  const auto found = named.find(text);
  return found ? std::optional("rake " + std::string(found[1])) : std::nullopt;
}

std::optional<std::string> minitest_command(const Project& project, const Gems& gems, bool has_rspec) {
  static const Pattern test_file(R"(^test/(?:test_[^/]*|[^/]*_test|helper)\.rb$)");
  static const Pattern spec_file(R"(^spec/[^/]*\.rb$)");
  static const Pattern rails(R"((?m)^\s*gem[ (]+["']rail(?:s|ties)["'])");
  const bool has_tests = !project.matching(test_file).empty();
  if (has_rspec && !has_tests) return std::nullopt;
  if (has_tests && project.has("config.ru") && rails.find(gems.text)) return "rails test";
  if (auto task = rake_test_task(project, gems)) return task;
  if (has_tests)
    return R"(ruby -Ilib -Itest -e 'Dir["./test/**/{test_*,*_test}.rb"].sort.each { |f| require f }')";
  if (project.matching(spec_file).empty()) return std::nullopt;
  return R"(ruby -Ilib -Ispec -e 'Dir["./spec/**/*_spec.rb"].sort.each { |f| require f }')";
}

}  // namespace

std::optional<TestRunner> by_ruby_tests(const Project& project) {
  const Gems gems(project);
  const bool has_rspec = has_rspec_suite(project, gems);
  const auto minitest = minitest_command(project, gems, has_rspec);
  if (has_rspec) {
    return TestRunner{"rspec",
                      gems.launcher + "rspec" + (minitest ? " && " + gems.launcher + *minitest : "")};
  }
  return minitest ? std::optional(TestRunner{"minitest", gems.launcher + *minitest}) : std::nullopt;
}

std::optional<TestRunner> by_ruby_project(const Project& project) {
  static const Pattern manifest(R"(^(?:Gemfile|gems\.rb|\.rspec|[^/]*\.gemspec)$)");
  return project.matching(manifest).empty() ? std::nullopt : by_ruby_tests(project);
}

}  // namespace sandbox::test_report

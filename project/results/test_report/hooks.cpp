#include "project/results/test_report/hooks.hpp"

#include <array>

#include <fmt/format.h>

#include "core/base/embed.hpp"
#include "core/base/paths.hpp"
#include "core/base/text.hpp"
#include "guest/shared/messages.hpp"

#define SANDBOX_HOOK(name) SANDBOX_FILE(SANDBOX_TEST_HOOKS_DIR "/" name)

SANDBOX_EMBED(hook_prepare, SANDBOX_HOOK("prepare.sh"))
SANDBOX_EMBED(hook_find_builds, SANDBOX_HOOK("find_builds.sh"))
SANDBOX_EMBED(hook_find_test_programs, SANDBOX_HOOK("find_test_programs.sh"))
SANDBOX_EMBED(hook_test_logs, SANDBOX_HOOK("test_logs.awk"))
SANDBOX_EMBED(hook_go, SANDBOX_HOOK("go.sh"))
SANDBOX_EMBED(hook_pytest_program, SANDBOX_HOOK("pytest.sh"))
SANDBOX_EMBED(hook_node, SANDBOX_HOOK("node.cjs"))
SANDBOX_EMBED(hook_node_program, SANDBOX_HOOK("node.sh"))
SANDBOX_EMBED(hook_node_loads, SANDBOX_HOOK("loads.cjs"))
SANDBOX_EMBED(hook_ruby, SANDBOX_HOOK("ruby.rb"))
SANDBOX_EMBED(hook_sitecustomize, SANDBOX_HOOK("sitecustomize.py"))
SANDBOX_EMBED(hook_imports, SANDBOX_HOOK("sandbox_mcp_imports.py"))
SANDBOX_EMBED(hook_sources, SANDBOX_HOOK("sandbox_mcp_sources.py"))
SANDBOX_EMBED(hook_report, SANDBOX_HOOK("sandbox_mcp_report.py"))
SANDBOX_EMBED(hook_pytest, SANDBOX_HOOK("sandbox_mcp_pytest.py"))
SANDBOX_EMBED(hook_unittest, SANDBOX_HOOK("sandbox_mcp_unittest.py"))

namespace sandbox::test_report {
namespace {

std::string hook_writer() {
  const std::array<std::pair<const char*, std::string_view>, 14> files{{
      {"go/go", hook_go()},
      {"venv/pytest", hook_pytest_program()},
      {"node/node", hook_node_program()},
      {"node.cjs", hook_node()},
      {"loads.cjs", hook_node_loads()},
      {"ruby.rb", hook_ruby()},
      {"python/sitecustomize.py", hook_sitecustomize()},
      {"python/sandbox-mcp/sandbox_mcp_imports.py", hook_imports()},
      {"python/sandbox-mcp/sandbox_mcp_sources.py", hook_sources()},
      {"python/sandbox-mcp/sandbox_mcp_report.py", hook_report()},
      {"python/sandbox-mcp/sandbox_mcp_pytest.py", hook_pytest()},
      {"python/sandbox-mcp/sandbox_mcp_unittest.py", hook_unittest()},
      // A plugin that pytest is told of by name would stop it wherever PYTHONPATH is replaced.
      {"python/sandbox-mcp/sandbox_mcp-1.dist-info/METADATA",
       "Metadata-Version: 2.1\nName: sandbox-mcp\nVersion: 1\n"},
      {"python/sandbox-mcp/sandbox_mcp-1.dist-info/entry_points.txt",
       "[pytest11]\nsandbox_mcp = sandbox_mcp_pytest\n"},
  }};
  std::string steps =
      R"(mkdir -p "$1/go" "$1/node" "$1/venv" "$1/python/sandbox-mcp/sandbox_mcp-1.dist-info")";
  for (const auto& [path, text] : files) {
    steps += fmt::format(R"( && printf %s {} >"$1/{}")", quote_command({std::string(text)}), path);
  }
  return fmt::format(R"(_write_hooks() {{ {} && chmod +x "$1/go/go" "$1/node/node" "$1/venv/pytest"; }})",
                     steps);
}

/// The folder is named after its content, since a sandbox outlives the server's version. It stays, because
/// a process that a test job left running may load a hook later.
std::string preparation() {
  const auto writer = hook_writer();
  return fmt::format("unset SANDBOX_TESTS_PREPARE\n_hooks=/tmp/.sandbox-mcp-hooks-{:x}\n{}\n{}",
                     std::hash<std::string>()(writer), writer, hook_prepare());
}

Job as_helper(Job job) {
  job.launch.environment.push_back(std::string(wire::kHelperVariable) + "=1");
  return job;
}

std::string report_path(const Job& job) { return "/tmp/.sandbox-mcp-report-" + job.id; }

}  // namespace

Job with_hooks(Job job, const std::string& workspace,
               const std::optional<std::vector<std::string>>& watched_packages) {
  static const auto script = preparation();
  job.launch.environment.insert(
      job.launch.environment.end(),
      {"SANDBOX_TESTS_PREPARE=" + script, "SANDBOX_TESTS_COMMAND=" + job.command,
       "SANDBOX_TESTS_WORKSPACE=" + workspace, "SANDBOX_TESTS_REPORT=" + report_path(job),
       "SANDBOX_TESTS_WORKDIR=" + normalise_path(join_path(workspace, job.workdir))});
  if (watched_packages) {
    append(job.launch.environment, {"SANDBOX_TESTS_LOADS=" + report_path(job),
                                    "SANDBOX_TESTS_PACKAGES=" + join(*watched_packages, " ")});
  }
  // On the same line, so that the shell's messages give the command's own line numbers.
  job.command.insert(0, R"(eval "$SANDBOX_TESTS_PREPARE"; )");
  return job;
}

Job build_finder(const std::string& job_id, const std::vector<std::string>& arguments) {
  Job job{.id = job_id + "-builds", .argv = {"sh", "-c", std::string(hook_find_builds()), "sh"}};
  append(job.argv, arguments);
  return as_helper(std::move(job));
}

Job test_program_finder(const Job& job, const std::string& workspace,
                        const std::vector<ProgramUse>& programs) {
  Job finder{.id = job.id + "-programs",
             .argv = {"sh", "-c", std::string(hook_find_test_programs()), "sh", std::string(hook_test_logs()),
                      report_path(job) + ".start", workspace},
             .user = job.user};
  // More would not change what is made of them.
  constexpr std::uint32_t kMost = 200;
  for (const auto& [path, starts, reads] : programs)
    finder.input += fmt::format("{} {} {}\n", std::min(starts, kMost), std::min(reads, kMost), path);
  return as_helper(std::move(finder));
}

Job report_collector(const Job& job) {
  // CTest leaves a log wherever it runs. prepare.sh lists the places to look, in a file that dates the start.
  constexpr const char* kCommand = R"sh(if [ -f {0}.ctest ]; then
  while read -r top; do find "$top" -name node_modules -prune -o -name 'LastTest*.log*' -newer {0}.ctest -print
  done <{0}.ctest 2>/dev/null | grep -q . || echo '{{"event":"absent","name":"ctest"}}'
  rm {0}.ctest
fi
rm -f {0}.start
[ ! -f {0} ] || {{ cat {0} && rm {0}; }})sh";
  return as_helper(
      {.id = job.id + "-report", .command = fmt::format(kCommand, report_path(job)), .user = job.user});
}

}  // namespace sandbox::test_report

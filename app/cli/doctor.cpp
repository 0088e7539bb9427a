#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/limit_checks.hpp"
#include "app/cli/throwaway.hpp"

namespace sandbox::app::cli {
namespace {

using Status = Finding::Status;

/// Prints each finding as it comes, or all as JSON at the end.
class Findings {
 public:
  explicit Findings(bool as_json) : as_json_(as_json) {}

  void add(const std::string& name, const Finding& finding) {
    all_.emplace_back(name, finding);
    if (as_json_) return;
    constexpr std::array kLabels{"ok", "FAILED", "not checked"};
    constexpr std::array kStyles{Style::green, Style::red, Style::yellow};
    const auto index = static_cast<std::size_t>(finding.status);
    print(fmt::format("{:<19}{}", name,
                      out().paint(kStyles.at(index), fmt::format("{:<13}", kLabels.at(index)))),
          finding.detail);
    if (!finding.fix.empty()) print(fmt::format("{:<19}{:<13}", "", "fix"), finding.fix);
  }

  /// `look` returns what it saw, or throws. Returns whether it passed.
  bool check(const std::string& name, const std::function<std::string()>& look) {
    try {
      add(name, {Status::passed, look()});
      return true;
    } catch (const Error& error) {
      fail(name, error);
      return false;
    }
  }

  /// An error's message names its own fix.
  void fail(const std::string& name, const Error& error) {
    if (Interrupts::signal() == 0) add(name, {Status::failed, error.message});
  }

  /// Returns the exit code.
  int finish() {
    auto names = limit_check_names();
    names.insert(names.begin(), {"settings", "state", "engine", "sandbox"});
    for (const auto& name : names) {
      if (std::ranges::count(all_, name, &Named::first) == 0)
        add(name, {Status::not_checked, "It needs what failed above."});
    }
    const auto failures = count(Status::failed);
    as_json_ ? print_json(to_json())
             : out().line(fmt::format("\n{} passed, {} failed, {} not checked.", count(Status::passed),
                                      failures, count(Status::not_checked)));
    return failures == 0 ? 0 : kFailure;
  }

 private:
  using Named = std::pair<std::string, Finding>;

  /// On a terminal, long text goes on in its own column. A reader that has gone must not end the process
  /// before its sandbox, so failures to write wait for the last line.
  static void print(std::string line, const std::string& text) {
    constexpr std::size_t kIndent = 32;
    const auto columns = out().columns().value_or(0);
    const auto room = columns >= 2 * kIndent ? columns - kIndent : std::string::npos;
    const auto words = for_a_person(text);
    std::size_t used = 0;
    for (const auto word : split(words, ' ')) {
      const bool breaks = used > 0 && used + 1 + word.size() > room;
      line += breaks ? "\n" + std::string(kIndent, ' ') : used > 0 ? " " : "";
      used = (breaks || used == 0 ? 0 : used + 1) + word.size();
      line += word;
    }
    write_all(STDOUT_FILENO, line + "\n", IfFull::wait);
  }

  std::int64_t count(Status status) const {
    return std::ranges::count_if(all_,
                                 [status](const Named& named) { return named.second.status == status; });
  }

  protocol::Json to_json() const {
    auto checks = protocol::Json::array();
    for (const auto& [name, finding] : all_) {
      checks.push_back(
          {{"name", name}, {"status", name_of(finding.status)}, {"detail", for_a_person(finding.detail)}});
      if (!finding.fix.empty()) checks.back()["fix"] = finding.fix;
    }
    return {{"ok", count(Status::failed) == 0}, {"checks", checks}};
  }

  bool as_json_;
  std::vector<Named> all_;
};

/// Throws if the defaults break the settings' own policy, so that a plain request would be refused.
std::string describe_defaults(const Settings& settings) {
  const auto usual = plan_experiment({}, settings).experiment;
  return fmt::format("By default {}, network {}, {} cores, {}, {} processes, {} s.", usual.base_image,
                     name_of(usual.network_mode), usual.limits.cpu,
                     format_byte_size(usual.limits.memory_bytes), usual.limits.pids,
                     usual.limits.timeout_seconds);
}

void examine_sandbox(Client& client, const Doctor& doctor, Findings& findings) {
  const Interrupts held(Interrupts::Mode::hold);
  std::optional<Experiment> experiment;
  const auto create = [&](NetworkMode mode) {
    return create_throwaway(client, {.base_image = doctor.image,
                                     .network_mode = name_of(mode),
                                     .mount_strategy = name_of(MountStrategy::copy),
                                     .objective = "doctor"});
  };
  std::optional<Error> uncut;
  const auto start = [&] {
    try {
      experiment = create(NetworkMode::none);
    } catch (const Error& error) {
      if (std::ranges::count(error.details, "network_mode", [](const auto& it) { return it.first; }) == 0)
        throw;
      // Only the probes run in it, and the other limits are still worth knowing.
      uncut = error;
      experiment = create(NetworkMode::enabled);
    }
    return fmt::format("Started one of {}, with small limits to try.", experiment->base_image);
  };
  if (!findings.check("sandbox", start)) return;
  if (uncut) findings.fail("network", *uncut);
  try {
    const Interrupts cancelling(Interrupts::Mode::cancel);
    check_limits(client, *experiment, std::bind_front(&Findings::add, &findings));
  } catch (const Error& error) {
    findings.fail("commands", error);
  }
  const auto destroyed =
      client.attempt(actors::Destroy{.experiment_id = experiment->id, .discard_changes = true});
  destroyed ? forget(client, experiment->id) : findings.fail("removal", destroyed.error());
}

}  // namespace

int run(Client& client, const Doctor& doctor) {
  Findings findings(doctor.json);
  auto& settings = client.settings();
  findings.check("settings", [&] { return describe_defaults(settings); });
  settings.default_limits = settings.max_limits = limits_to_try(settings);
  settings.allowed_network_modes = {NetworkMode::none, NetworkMode::enabled};

  const auto open_state = [&] {
    client.call(actors::ListExperiments{.limit = 1});
    return settings.state_dir + " is private, and its store opens.";
  };
  const auto reach_engine = [&] {
    const auto health = client.call(actors::CheckRuntime{});
    return fmt::format("{} {} for {}/{}, at {}.", health.backend, health.server_version, health.os,
                       health.arch, health.docker_host.value_or("its usual address"));
  };
  if (findings.check("state", open_state) && findings.check("engine", reach_engine)) {
    examine_sandbox(client, doctor, findings);
  }
  Interrupts::end_if_signalled();
  return findings.finish();
}

}  // namespace sandbox::app::cli

#include <filesystem>

#include <fmt/format.h>

#include "app/cli/client.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/experiment_text.hpp"
#include "project/environment/plan.hpp"
#include "project/environment/service_plan.hpp"
#include "project/files/enclosing_root.hpp"
#include "project/files/lending.hpp"
#include "project/host/host_tree.hpp"
#include "protocol/shapes/shapes.hpp"

namespace sandbox::app::cli {
namespace {

using environment::Step;

constexpr std::array kStageNames{"system", "fetch", "install", "source"};

const char* stage_of(const Step& step) { return kStageNames.at(static_cast<std::size_t>(step.stage)); }

ExperimentPlan plan_for(const Env& command, const Settings& settings) {
  std::error_code unknown;
  const auto folder = std::filesystem::absolute(command.folder, unknown);
  const auto root = project::resolve_project(unknown ? command.folder : folder.string(), settings);
  auto plan = plan_experiment({.project_path = root,
                               .base_image = command.image,
                               .mount_strategy = name_of(MountStrategy::copy),
                               .environment = command.choice},
                              settings);
  if (plan.experiment.environment.choice == kNoEnvironment) return plan;
  auto selection = project::select_files(plan.experiment, plan.files, settings);
  const auto tree = std::make_shared<environment::ProjectTree>(root, std::move(selection));
  if (plan.experiment.is_on_host())
    plan.lent_folders = project::choose_lent_folders(plan.experiment, tree->selection(), settings);
  environment::plan_services(plan, tree->files(), settings);
  environment::plan_environment(plan, tree, settings);
  if (auto notice = project::notice_of_enclosing_root(plan.experiment, settings)) {
    plan.experiment.warnings.push_back(std::move(*notice));
  }
  return plan;
}

std::vector<Step> steps_in_order(const ExperimentPlan& plan) {
  return plan.project_environment ? environment::in_order(plan.project_environment->recipe.steps)
                                  : std::vector<Step>();
}

std::vector<std::string> input_paths(const ExperimentPlan& plan) {
  std::vector<std::string> paths;
  for (const auto& [path, digest] : plan.experiment.environment.inputs) {
    if (!digest.empty()) paths.push_back(path);
  }
  return paths;
}

std::vector<std::string> service_names(const Experiment& experiment) {
  std::vector<std::string> names;
  std::ranges::transform(experiment.services, std::back_inserter(names), &SideService::name);
  return names;
}

protocol::Object<ExperimentPlan> plan_shape() {
  using protocol::Object;
  const auto described =
      Object<ProjectEnvironment>()
          .field("source", &ProjectEnvironment::source)
          .field("toolchains", &ProjectEnvironment::toolchains, protocol::toolchain_shape())
          .field("variables", &ProjectEnvironment::variables)
          .field("error", &ProjectEnvironment::failure);
  return Object<ExperimentPlan>()
      .embed(&ExperimentPlan::experiment, Object<Experiment>()
                                              .embed(&Experiment::environment, described)
                                              .field("image", &Experiment::base_image)
                                              .field("test_command", &Experiment::test_command)
                                              .field("services", service_names)
                                              .field("available_services", &Experiment::available_services)
                                              .field("warnings", &Experiment::warnings))
      .field("inputs", input_paths)
      .field("steps", steps_in_order,
             Object<Step>()
                 .field("stage", [](const Step& step) { return std::string(stage_of(step)); })
                 .field("command", &Step::command)
                 .field("workdir", &Step::workdir)
                 .field_unless_empty("script", &Step::script));
}

void print_environment_plan(const ExperimentPlan& plan) {
  const auto& experiment = plan.experiment;
  const auto& it = experiment.environment;
  Table facts(std::vector<Table::Column>(2));
  for (const auto& [name, value] : {std::pair{"Source", name_of(it.source)},
                                    {"Image", experiment.base_image},
                                    {"Toolchains", describe(it.toolchains)},
                                    {"User", experiment.wanted_user.value_or("")},
                                    {"Services", join(service_names(experiment), ", ")},
                                    {"Cached by", some_of(input_paths(plan))},
                                    {"Tests", experiment.test_command.value_or("")}}) {
    if (!value.empty()) facts.add({{name, Style::bold}, {value}});
  }
  facts.print(out());
  const auto steps = steps_in_order(plan);
  if (steps.empty()) return;
  out().line("\n" + out().paint(Style::bold, "Steps"));
  Table table(std::vector<Table::Column>(3), "  ");
  for (const auto& step : steps) table.add({{stage_of(step), Style::dim}, {step.workdir}, {step.command}});
  table.print(out());
}

}  // namespace

int run(Client& client, const Env& command) {
  const auto plan = plan_for(command, client.settings());
  const auto& failure = plan.experiment.environment.failure;
  if (command.json) {
    print_json(plan_shape().shape().render(plan));
  } else {
    print_environment_plan(plan);
    warn_each(plan.experiment.warnings);
    if (failure) complain(*failure);
  }
  return failure ? kFailure : 0;
}

}  // namespace sandbox::app::cli

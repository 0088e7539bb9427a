#include "project/environment/service_plan.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/bad_argument.hpp"
#include "core/base/text.hpp"
#include "project/environment/sources/compose_service.hpp"
#include "project/environment/sources/devcontainer/description.hpp"
#include "project/environment/sources/sources.hpp"
#include "project/environment/sources/values.hpp"

namespace sandbox::environment {
namespace {

class ServicePlanner {
 public:
  ServicePlanner(Experiment& experiment, const ProjectFiles& files, const Settings& settings)
      : experiment_(experiment),
        files_(files),
        settings_(settings),
        file_sets_(find_compose_files(files, experiment.workdir)) {}

  void plan(const std::vector<ServiceWish>& asked) {
    const auto described = read_description();
    wishes_ = asked;
    wishes_.insert(wishes_.end(), described.begin(), described.end());
    for (const auto& wish : asked) {
      if (std::ranges::count(asked, wish.name, &ServiceWish::name) > 1)
        throw bad_argument("services", fmt::format("has {} twice. Leave one out", shown_name(wish.name)));
      add(wish.name, nullptr);
    }
    for (const auto& wish : described) {
      try {
        add(wish.name, nullptr);
      } catch (const Error& refusal) {
        under_way_.clear();
        experiment_.warnings.push_back(fmt::format("The project's service {} was not started. {}",
                                                   shown_name(wish.name), refusal.message));
      }
    }
    if (experiment_.environment.choice != kNoEnvironment && !experiment_.is_on_host()) list_available();
  }

 private:
  /// A fault in these files is the environment's, which reports it.
  std::vector<ServiceWish> read_description() try {
    const auto& choice = experiment_.environment.choice;
    if (choice == kNoEnvironment) return {};
    const auto devcontainer =
        experiment_.environment.has_chosen_image ? std::nullopt : find_devcontainer(files_);
    const auto path = choice != kAutoEnvironment ? choice.substr(2)
                      : files_.has(kConfigFile)  ? kConfigFile
                                                 : devcontainer.value_or("");
    if (path == kConfigFile) return services_in_config(files_);
    if (!files_.has(path) || !to_lower(path).ends_with(".json")) return {};
    Draft draft(files_, experiment_.workspace_path, EnvironmentSource::devcontainer);
    const Devcontainer container(path, draft);
    const auto paths = compose_paths_of(container);
    if (paths.empty()) return {};
    const ComposeFiles compose(files_, paths);
    file_sets_.insert(file_sets_.begin(), paths);
    own_service_ = text_at(container.json, "/service");
    auto names = keys_at(compose.services(), "");
    if (container.json.contains("runServices")) {
      names = texts_at(container.json, "/runServices");
      const auto own = compose.services().value(own_service_, Json());
      append(names, texts_at(own, "/depends_on"));
      append(names, keys_at(own, "/depends_on"));
    } else {
      std::erase_if(names,
                    [&](const std::string& name) { return compose.services()[name].contains("profiles"); });
    }
    std::vector<ServiceWish> wishes;
    for (const auto& name : names) {
      if (name != own_service_) wishes.push_back({name});
    }
    return wishes;
  } catch (const BadDocument&) {
    return {};
  }

  /// `home` has the service that depends on it, if one does.
  // NOLINTNEXTLINE(misc-no-recursion): `under_way_` bounds the depth.
  void add(const std::string& name, const ComposeFiles* home) {
    auto& services = experiment_.services;
    if (std::ranges::count(services, name, &SideService::name) > 0) return;
    if (!under_way_.insert(name).second || under_way_.size() > 100)
      throw bad_argument(
          "services", fmt::format("has {}, which depends on itself. Mend its depends_on", shown_name(name)));
    const auto found = std::ranges::find(wishes_, name, &ServiceWish::name);
    const auto wish = found == wishes_.end() ? ServiceWish{name} : *found;
    SideService service;
    if (!is_given(wish.image)) {
      const auto compose = home != nullptr && home->services().contains(name) ? *home : find_home(name);
      service = read_compose_service(name, compose, files_, experiment_.warnings);
      std::erase(service.depends_on, own_service_);
      for (const auto& other : service.depends_on) add(other, &compose);
    }
    service = with_wish(std::move(service), wish);
    check_service(service, services, experiment_, settings_);
    services.push_back(std::move(service));
    under_way_.erase(name);
  }

  ComposeFiles find_home(const std::string& name) const try {
    Strings known;
    for (const auto& paths : file_sets_) {
      ComposeFiles compose(files_, paths);
      if (compose.services().contains(name)) return compose;
      for (const auto& other : keys_at(compose.services(), "")) {
        if (std::ranges::count(known, shown_name(other)) == 0) known.push_back(shown_name(other));
      }
    }
    throw bad_argument(
        "services",
        fmt::format("has {}, {}", shown_name(name),
                    known.empty()
                        ? "and the project has no compose file. Give it an image"
                        : "which no compose file has. Give it an image, or name one of " + some_of(known)));
  } catch (const BadDocument& fault) {
    throw bad_argument(
        "services",
        fmt::format("needs a compose file that cannot be used ({}). Mend it, or give the service an image",
                    printable(fault.what())));
  }

  void list_available() try {
    constexpr std::size_t kMostListed = 30;
    if (file_sets_.empty()) return;
    const ComposeFiles compose(files_, file_sets_.front());
    for (const auto& [name, service] : compose.services().items()) {
      const bool could_start =
          service.contains("image") && !service.contains("build") && name != own_service_;
      if (could_start && std::ranges::count(experiment_.services, name, &SideService::name) == 0 &&
          experiment_.available_services.size() < kMostListed)
        experiment_.available_services.push_back(printable(abbreviate(name, 80)));
    }
  } catch (const BadDocument& fault) {
    experiment_.warnings.push_back(
        fmt::format("A compose file cannot be used ({}).", printable(fault.what())));
  }

  Experiment& experiment_;
  const ProjectFiles& files_;
  const Settings& settings_;
  std::vector<Strings> file_sets_;
  /// The call's come first.
  std::vector<ServiceWish> wishes_;
  /// A devcontainer's, which the sandbox stands for.
  std::string own_service_;
  std::set<std::string> under_way_;
};

}  // namespace

void plan_services(ExperimentPlan& plan, const ProjectFiles& files, const Settings& settings) {
  ServicePlanner(plan.experiment, files, settings).plan(std::exchange(plan.wanted_services, {}));
}

}  // namespace sandbox::environment

#include "project/environment/recipe.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/model/job.hpp"

namespace sandbox::environment {

std::vector<Step> in_order(const std::vector<Step>& steps) {
  std::vector<Step> ordered;
  for (const auto stage : {Stage::system, Stage::fetch, Stage::install, Stage::source}) {
    std::ranges::copy_if(steps, std::back_inserter(ordered),
                         [stage](const Step& it) { return it.stage == stage; });
  }
  return ordered;
}

std::vector<const Recipe*> lenders_of(const Recipe& recipe) {
  std::vector<const Recipe*> found{&recipe};
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const auto& step : found[next]->steps) {
      if (step.loan && std::ranges::count(found, step.loan->lender.get()) == 0)
        found.push_back(step.loan->lender.get());
    }
  }
  found.erase(found.begin());
  return found;
}

std::string literal_value(std::string_view text) {
  std::string value;
  for (const char sign : text) value.append(sign == '$' ? 2 : 1, sign);
  return value;
}

Step install_system_packages(const Strings& packages) {
  constexpr const char* kScript = R"sh(set -- {}
if ! command -v apt-get >/dev/null; then apk add --no-cache -- "$@"; exit; fi
if dpkg-query -W -f '${{db:Status-Status}}\n' -- "$@" 2>&1 | grep -qv '^installed$'; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends -- "$@"
fi)sh";
  return {.command = "apt-get install " + quote_command(packages),
          .script = fmt::format(kScript, quote_command(packages)),
          .stage = Stage::system,
          .access = Access::open,
          .user = "root"};
}

}  // namespace sandbox::environment

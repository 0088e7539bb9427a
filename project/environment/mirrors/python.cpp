#include "project/environment/mirrors/python.hpp"

#include <set>

#include "core/base/text.hpp"
#include "project/environment/mirrors/ecosystems.hpp"
#include "project/environment/mirrors/netrc.hpp"

namespace sandbox::environment {
namespace {

std::string index_urls(const std::vector<RegistryAddress>& indexes, std::string_view separator) {
  Strings urls;
  for (const auto& index : indexes) urls.push_back(index.url);
  return join(urls, separator);
}

void fill_indexes(PythonIndexes& own, const PythonIndexes& other) {
  if (!own.main) own.main = other.main;
  if (own.extra.empty()) own.extra = other.extra;
  if (own.flat.empty()) own.flat = other.flat;
}

/// pip passes over an index without TLS, unless it is told to trust the host.
std::string plain_index_hosts(PythonIndexes indexes) {
  if (indexes.main) indexes.extra.push_back(*indexes.main);
  std::set<std::string> hosts;
  for (const auto* list : {&indexes.extra, &indexes.flat}) {
    for (const auto& index : *list) {
      if (!index.registry.uses_tls) hosts.insert(index.registry.place.entry());
    }
  }
  return join({hosts.begin(), hosts.end()}, " ");
}

}  // namespace

std::optional<RegistryAddress> admit_python_index(MirrorSurvey& survey, const UserSetting& url,
                                                  const std::string& login) {
  auto address = survey.address(url);
  if (!address) return {};
  const bool has_login = !login.empty() || !address->registry.authorization.empty();
  survey.admit(*address,
               has_login ? UserSetting{login, url.origin} : netrc_login(survey, address->registry.place));
  return address;
}

void survey_python(MirrorSurvey& survey) {
  auto pip = read_pip_indexes(survey);
  auto uv = read_uv_indexes(survey);
  // The project chooses the package manager, so each falls back on what the other was told.
  fill_indexes(pip, uv);
  fill_indexes(uv, pip);
  if (pip.main) {
    for (const char* name : {"PIP_INDEX_URL", "PIPENV_PYPI_MIRROR", "PDM_PYPI_URL"})
      survey.set(name, pip.main->url);
    // This is how PDM is told to trust a host.
    if (!pip.main->registry.uses_tls) survey.set("PDM_PYPI_VERIFY_SSL", "false");
  }
  survey.set("PIP_EXTRA_INDEX_URL", index_urls(pip.extra, " "));
  survey.set("PIP_FIND_LINKS", index_urls(pip.flat, " "));
  survey.set("PIP_TRUSTED_HOST", plain_index_hosts(pip));
  if (uv.main) survey.set("UV_DEFAULT_INDEX", uv.main->url);
  survey.set("UV_INDEX", index_urls(uv.extra, " "));
  survey.set("UV_FIND_LINKS", index_urls(uv.flat, ","));
}

}  // namespace sandbox::environment

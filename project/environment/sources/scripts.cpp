#include "project/environment/sources/scripts.hpp"

#include <fmt/format.h>

#include "core/base/embed.hpp"
#include "core/model/job.hpp"
#include "project/environment/recipe.hpp"

SANDBOX_EMBED(source_files_script, SANDBOX_FILE(SANDBOX_SOURCE_SCRIPTS_DIR "/files.sh"))
SANDBOX_EMBED(source_features_script, SANDBOX_FILE(SANDBOX_SOURCE_SCRIPTS_DIR "/features.sh"))
SANDBOX_EMBED(source_metadata_script, SANDBOX_FILE(SANDBOX_SOURCE_SCRIPTS_DIR "/feature_metadata.awk"))

namespace sandbox::environment {

std::string file_functions() { return std::string(source_files_script()); }

std::string feature_functions() {
  return fmt::format("read_metadata={}\n{}", quote_command({std::string(source_metadata_script())}),
                     source_features_script());
}

std::string curl_installer() {
  return fmt::format("if ! command -v curl >/dev/null; then (\n{}\n) fi\n",
                     install_system_packages({"curl", "ca-certificates"}).script);
}

}  // namespace sandbox::environment

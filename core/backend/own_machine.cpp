#include "core/backend/own_machine.hpp"

#include <system_error>

#include <fcntl.h>

#include "core/base/text.hpp"
#include "guest/shared/descriptor.hpp"

namespace sandbox {

std::string variable(const Settings& settings, const std::string& name) {
  const auto found = settings.environment.find(name);
  return found == settings.environment.end() ? "" : std::string(trim(found->second));
}

std::optional<std::string> read_config_file(const std::string& path) {
  // Room for hundreds of the longest tokens.
  constexpr auto kMaxBytes = 4 * kMiB;
  const auto failed = [&] { return ConfigError(path, std::generic_category().message(errno)); };
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file && (errno == ENOENT || errno == ENOTDIR)) return std::nullopt;
  if (!file) throw failed();
  std::string text;
  const bool was_read = read_all(file.get(), [&](std::string_view bytes) {
    if (std::ssize(text.append(bytes)) > kMaxBytes) {
      throw ConfigError(path, "it is larger than " + format_byte_size(kMaxBytes));
    }
  });
  if (!was_read) throw failed();
  return text;
}

}  // namespace sandbox

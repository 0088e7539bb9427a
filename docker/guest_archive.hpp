#pragma once

#include <string>
#include <string_view>

namespace sandbox::docker {

/// A tar archive that, unpacked at `/`, puts `program` at `kGuestPath`.
std::string guest_archive(std::string_view program);

}  // namespace sandbox::docker

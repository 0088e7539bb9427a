#include "docker/guest_archive.hpp"

#include <memory>

#include <archive.h>
#include <archive_entry.h>

#include "docker/hardening.hpp"

namespace sandbox::docker {

std::string guest_archive(std::string_view program) {
  // Room for the header, the padding and the end marker.
  std::string tar(program.size() + 32 * kKiB, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), &kGuestPath[1]);
  archive_entry_set_mode(entry.get(), AE_IFREG | 0755U);
  archive_entry_set_size(entry.get(), std::ssize(program));
  if (archive_write_set_format_ustar(writer.get()) != ARCHIVE_OK ||
      archive_write_open_memory(writer.get(), tar.data(), tar.size(), &used) != ARCHIVE_OK ||
      archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK ||
      archive_write_data(writer.get(), program.data(), program.size()) != std::ssize(program) ||
      archive_write_close(writer.get()) != ARCHIVE_OK) {
    throw std::runtime_error("cannot pack the guest");
  }
  tar.resize(used);
  return tar;
}

}  // namespace sandbox::docker

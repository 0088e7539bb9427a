#include "docker/archive.hpp"

#include <memory>
#include <stdexcept>

#include <archive.h>
#include <archive_entry.h>

#include "core/byte_size.hpp"

namespace sandbox::docker {

std::string archive_of(const char* path, std::string_view content) {
  // Room for the header, the padding and the end marker.
  std::string tar(content.size() + 32 * kKiB, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), path);
  archive_entry_set_mode(entry.get(), AE_IFREG | 0755U);
  archive_entry_set_size(entry.get(), std::ssize(content));
  if (archive_write_set_format_ustar(writer.get()) != ARCHIVE_OK ||
      archive_write_open_memory(writer.get(), tar.data(), tar.size(), &used) != ARCHIVE_OK ||
      archive_write_header(writer.get(), entry.get()) != ARCHIVE_OK ||
      archive_write_data(writer.get(), content.data(), content.size()) != std::ssize(content) ||
      archive_write_close(writer.get()) != ARCHIVE_OK) {
    throw std::runtime_error(std::string("cannot pack ") + path);
  }
  tar.resize(used);
  return tar;
}

}  // namespace sandbox::docker

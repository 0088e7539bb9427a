#include "docker/archive.hpp"

#include <memory>
#include <stdexcept>

#include <archive.h>
#include <archive_entry.h>

#include "core/base/byte_size.hpp"

namespace sandbox::docker {

std::string archive_of(const std::vector<ArchiveEntry>& entries) {
  // Room for the headers, the padding and the end marker.
  std::size_t room = 32 * kKiB;
  for (const auto& entry : entries) room += entry.content.size() + 2 * entry.path.size() + 4 * kKiB;
  std::string tar(room, '\0');
  std::size_t used = 0;
  const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
  const auto must = [](bool succeeded) {
    if (!succeeded) throw std::runtime_error("cannot pack an archive");
  };
  must(archive_write_set_format_gnutar(writer.get()) == ARCHIVE_OK &&
       archive_write_open_memory(writer.get(), tar.data(), tar.size(), &used) == ARCHIVE_OK);
  for (const auto& [path, content, mode, user, group] : entries) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_pathname(entry.get(), path.c_str());
    archive_entry_set_mode(entry.get(), mode);
    archive_entry_set_uid(entry.get(), user);
    archive_entry_set_gid(entry.get(), group);
    archive_entry_set_size(entry.get(), std::ssize(content));
    must(archive_write_header(writer.get(), entry.get()) == ARCHIVE_OK &&
         archive_write_data(writer.get(), content.data(), content.size()) == std::ssize(content));
  }
  must(archive_write_close(writer.get()) == ARCHIVE_OK);
  tar.resize(used);
  return tar;
}

}  // namespace sandbox::docker

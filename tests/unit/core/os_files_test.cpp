#include <sys/mman.h>

#include "core/os/files.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox::testing {

#ifdef __linux__
TEST_CASE("a file has a writer for as long as it is mapped for writing") {
  const TemporaryFolder folder;
  folder.write("file", "text");
  const auto path = folder / "file";
  const Descriptor reader(::open(path.c_str(), O_RDONLY));
  CHECK_FALSE(os::has_writer(reader.get()));

  void* mapping =
      ::mmap(nullptr, 4, PROT_WRITE, MAP_SHARED, Descriptor(::open(path.c_str(), O_RDWR)).get(), 0);
  CHECK(os::has_writer(reader.get()));
  ::munmap(mapping, 4);
  CHECK_FALSE(os::has_writer(reader.get()));
}

TEST_CASE("a file in memory is not trusted to date its mapped writes") {
  const Descriptor file(::memfd_create("file", 0));
  REQUIRE(file);
  CHECK_FALSE(os::dates_mapped_writes(file.get()));
}
#endif

}  // namespace sandbox::testing

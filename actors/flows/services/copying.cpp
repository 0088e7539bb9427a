#include "actors/flows/services/copying.hpp"

#include <fmt/format.h>

#include "actors/flows/in_sandbox.hpp"
#include "project/environment/service_files.hpp"

namespace sandbox::actors {

Task<SavedSnapshot> save_services(Actor& self, const Snapshot& snapshot) {
  const auto& source = snapshot.source;
  SavedSnapshot all;
  for (const auto& service : source.services) {
    if (!service.container) continue;
    const auto ref = ref_to(source, service);
    if (const auto reached = co_await result_of(self.ask_engine(Connect{ref, IfStopped::fail}));
        !reached && is_container_gone(reached.error())) {
      throw Error(ErrorCode::sandbox_backend_error,
                  fmt::format("The service {} {}, so no copy could have its data. Call "
                              "replay_experiment instead.",
                              service.name, fate_of_service(reached.error())));
    }
    if (std::ranges::count(source.lasting_jobs, service.job_id) > 0) {
      const auto flush = [service](Guest& guest) { return environment::flush_memory(service, guest); };
      if (!(co_await result_of(in_container(self, ref, flush, IfStopped::fail))).value_or(false))
        all.warnings.push_back(
            fmt::format("A copy may lack what the service {} has only in memory, since it did not save that.",
                        service.name));
    }
    // It is paused meanwhile, so its files are as after a power cut, from which a database recovers.
    const auto saved =
        co_await self.use_engine([ref, part = part_of_snapshot(snapshot.id, service)](Backend& backend) {
          return backend.part<SavesSnapshots>(ref.base_image)->save_snapshot(ref, part);
        });
    all.size_bytes += saved.size_bytes;
  }
  co_return all;
}

}  // namespace sandbox::actors

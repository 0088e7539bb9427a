#include "store/inventory.hpp"

namespace sandbox::store {
namespace {

std::vector<std::string> first_column(Statement rows) {
  std::vector<std::string> values;
  while (rows.next()) values.push_back(rows.get<std::string>());
  return values;
}

}  // namespace

std::vector<std::string> match_ids(Database& database, const std::string& typed) {
  auto exact =
      first_column(database.query("SELECT id FROM experiments WHERE id = ?1 OR identifier = ?1 ORDER BY id = "
                                  "?1 DESC, number DESC LIMIT 1",
                                  typed));
  if (!exact.empty()) return exact;
  const auto prefix = typed.starts_with("exp_") ? typed : "exp_" + typed;
  // An unset variable in a script must not name the only experiment.
  if (prefix == "exp_") return {};
  return first_column(database.query(
      "SELECT id FROM experiments WHERE substr(id, 1, length(?1)) = ?1 ORDER BY number DESC", prefix));
}

}  // namespace sandbox::store

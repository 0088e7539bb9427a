#include "protocol/json.hpp"

namespace sandbox::protocol {

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json& member_or_empty(const Json& object, const char* name) {
  static const auto empty = Json::object();
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? empty : *found;
}

Json details_of(const Error& error) {
  auto details = Json::object();
  for (const auto& [key, detail] : error.details) {
    details[key] = std::visit([](const auto& value) { return Json(value); }, detail);
  }
  return details;
}

std::string describe(const Error& error) {
  return "[" + name_of(error.code) + "] " + error.message +
         (error.details.empty() ? "" : " " + dump(details_of(error)));
}

}  // namespace sandbox::protocol

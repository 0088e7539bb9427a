#include "protocol/mcp/methods.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "core/base/ids.hpp"
#include "core/base/log.hpp"
#include "core/base/metrics.hpp"
#include "protocol/mcp/envelope.hpp"
#include "protocol/sandboxd/sandboxd.hpp"
#include "protocol/tools/all.hpp"

namespace sandbox::protocol {
namespace {

Json server_info() { return {{"name", "Sandbox MCP"}, {"version", SANDBOX_MCP_VERSION}}; }
Json capabilities() {
  return {{"tools", Json::object()}, {"resources", {{"subscribe", true}}}, {"prompts", Json::object()}};
}

Json supported_revisions() {
  auto revisions = Json::array({kModernRevision});
  for (const auto revision : kLegacyRevisions) revisions.push_back(revision);
  return revisions;
}

/// Adds what every modern result must carry.
Json complete(Json result, const std::string& method) {
  if (!result.contains("resultType")) result["resultType"] = "complete";
  result["_meta"]["io.modelcontextprotocol/serverInfo"] = server_info();
  if (method == "tools/call") return result;
  // Descriptions name this server's settings, and resources change with every command.
  result["ttlMs"] = method == "resources/read" ? 0 : 60'000;
  result["cacheScope"] = "private";
  return result;
}

/// One call's, which several actors may add to.
class Warnings {
 public:
  void add(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    warnings_.push_back(warning);
  }
  std::vector<std::string> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(warnings_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<std::string> warnings_;
};

/// Only ids that are ids: anything else in their place is the agent's text.
Details log_fields(const std::string& tool, const Json& arguments, const Result<ToolOutput>& result) {
  Details fields{{"operation", tool}};
  for (const auto& [key, prefix] : {std::pair{"experiment_id", kExperimentPrefix}, {"job_id", kJobPrefix}}) {
    const auto& source = result && result->value.contains(key) ? result->value : arguments;
    const auto& id = member_or_empty(source, key);
    if (id.is_string() && id_number(id.get<std::string>(), prefix))
      fields.emplace_back(key, id.get<std::string>());
  }
  if (!result) fields.emplace_back("code", name_of(result.error().code));
  return fields;
}

bool is_policy_refusal(const Error& error) {
  if (error.code == ErrorCode::invalid_image)
    return details_of(error).value("reason", Json()) == "not allowed";
  return error.code == ErrorCode::policy_violation || error.code == ErrorCode::unauthorized_path;
}

}  // namespace

RpcError incomplete_meta() {
  return {RpcError::kInvalidParams,
          fmt::format("params._meta must hold {} and {}.", kVersionKey, kCapabilitiesKey)};
}

RpcError unsupported_revision(const std::string& requested) {
  return {RpcError::kUnsupportedVersion,
          fmt::format(
              "Unsupported protocol version. Name {} in _meta, or agree on an earlier one with initialize.",
              kModernRevision),
          Json{{"supported", supported_revisions()}, {"requested", abbreviate(requested, 80)}}};
}

Era era_of(const std::string& method, const Json& params) {
  const auto& meta = member_or_empty(params, "_meta");
  const bool is_modern =
      meta.contains(kVersionKey) || meta.contains(kCapabilitiesKey) || method == "server/discover";
  if (!is_modern || method == "initialize") return Era::legacy;
  const auto& version = member_or_empty(meta, kVersionKey);
  if (!version.is_string()) throw incomplete_meta();
  if (version.get<std::string>() != kModernRevision) throw unsupported_revision(version.get<std::string>());
  if (!meta.value(kCapabilitiesKey, Json()).is_object()) throw incomplete_meta();
  return Era::modern;
}

Methods::Methods(const Settings& settings, actors::Service& service)
    : service_(service),
      is_sandboxd_(settings.profile == Profile::sandboxd),
      instructions_(instructions(settings)),
      tools_(all_tools(settings)),
      resources_(all_resources(settings)),
      subscriptions_(resources_, service) {
  for (const auto& tool : tools_) lists_["tools"].push_back(tool.listing);
  for (const auto& it : resources_) {
    lists_[it.is_template() ? "resourceTemplates" : "resources"].push_back(
        {{it.is_template() ? "uriTemplate" : "uri", it.uri},
         {"name", it.name},
         {"description", it.description},
         {"mimeType", it.mime_type}});
  }
}

RpcError Methods::invalid_params(const std::string& reason) const {
  return is_sandboxd_ ? sandboxd::invalid_params(reason) : RpcError{RpcError::kInvalidParams, reason};
}

void Methods::handle(const Request& request, Respond respond) const {
  if (request.era == Era::modern) {
    respond = [plain = std::move(respond), method = request.method](Outcome outcome) {
      plain(outcome ? complete(std::move(*outcome), method) : std::move(outcome));
    };
  }
  if (request.method == "tools/call") return call_tool(request, respond);
  if (request.method == "resources/read") return read_resource(request, respond);
  respond(answer_at_once(request));
}

Json Methods::answer_at_once(const Request& request) const {
  const auto& method = request.method;
  const auto page = [&](const char* key) {
    if (!request.params.value("cursor", Json()).is_null()) {
      throw RpcError{RpcError::kInvalidParams,
                     "Unknown cursor. Every list here fits one page: leave it out."};
    }
    return Json{{key, lists_.at(key)}};
  };
  if (method == "tools/list") return page("tools");
  if (method == "resources/list") return page("resources");
  if (method == "resources/templates/list") return page("resourceTemplates");
  if (method == "prompts/list") return {{"prompts", Json::array()}};
  if (method == "prompts/get") throw RpcError{RpcError::kInvalidParams, "This server has no prompts."};
  if (method == "server/discover") {
    return {{"supportedVersions", supported_revisions()},
            {"capabilities", capabilities()},
            {"instructions", instructions_}};
  }
  if (request.era == Era::legacy && method == "initialize") {
    if (is_sandboxd_) return sandboxd::initialize(request.params);
    const auto wanted = string_param(request.params, "protocolVersion");
    return {{"protocolVersion", is_legacy_revision(wanted) ? wanted : kLegacyRevisions.front()},
            {"capabilities", capabilities()},
            {"serverInfo", server_info()},
            {"instructions", instructions_}};
  }
  // Some clients set a log level without looking at the capabilities.
  if (request.era == Era::legacy && (method == "ping" || method == "logging/setLevel")) return Json::object();
  if (is_sandboxd_ && method == "notifications/initialized") return Json::object();
  if (is_sandboxd_) throw sandboxd::method_not_found(method);
  throw RpcError{RpcError::kMethodNotFound,
                 fmt::format("Unknown method '{}'. Start with tools/list.", abbreviate(method, 80))};
}

std::vector<std::string> Methods::tool_names() const {
  std::vector<std::string> names;
  names.reserve(tools_.size());
  for (const auto& tool : tools_) names.push_back(tool.listing.at("name"));
  return names;
}

const Tool* Methods::find_tool(const Json& params) const {
  const auto& name = member_or_empty(params, "name");
  const auto tool =
      std::ranges::find_if(tools_, [&](const Tool& one) { return one.listing.at("name") == name; });
  return tool == tools_.end() ? nullptr : &*tool;
}

bool Methods::may_ask(const std::string& method, const Json& params) const {
  const auto* tool = method == "tools/call" ? find_tool(params) : nullptr;
  return tool != nullptr && tool->asks;
}

void Methods::call_tool(const Request& request, const Respond& respond) const {
  if (!member_or_empty(request.params, "name").is_string())
    throw invalid_params("params.name must be a string.");
  const auto name = request.params.at("name").get<std::string>();
  const auto* tool = find_tool(request.params);
  if (tool == nullptr) {
    if (is_sandboxd_) throw sandboxd::tool_not_found(name);
    throw RpcError{RpcError::kInvalidParams,
                   fmt::format("Unknown tool '{}'. tools/list has the names.", abbreviate(name, 80))};
  }
  const auto& arguments = member_or_empty(request.params, "arguments");
  auto ids = Json::object();
  for (const char* key : {"experiment_id", "job_id"}) {
    if (arguments.contains(key)) ids[key] = arguments.at(key);
  }
  const auto warnings = std::make_shared<Warnings>();
  auto caller = request.caller;
  caller.on_warning = std::bind_front(&Warnings::add, warnings);
  const auto finish = [this, name, ids, respond, warnings, start = std::chrono::steady_clock::now()](
                          sandboxd::Stage stage, const Result<ToolOutput>& result) {
    // First, so that whoever has the answer finds it counted.
    metrics::observe(metrics::Timing::tool_call, std::chrono::steady_clock::now() - start, name);
    if (!result && is_policy_refusal(result.error())) {
      metrics::count(metrics::Counter::policy_refusals, name_of(result.error().code));
    }
    const auto error =
        is_sandboxd_ && !result ? sandboxd::tool_error(name, result.error(), stage) : std::nullopt;
    respond(error ? tl::unexpected<RpcError>(*error) : Outcome(tool_result(result, warnings->take())));
    log::write(result ? log::Level::info : log::Level::warning, "tool_call", log_fields(name, ids, result));
  };
  std::shared_ptr<Person> person;
  if (tool->asks && request.era == Era::legacy && request.way_to_ask) {
    person = open_questions_.person_for(*request.way_to_ask);
  } else if (tool->asks && request.era == Era::modern &&
             shows_forms(request.params.at("_meta").at(kCapabilitiesKey))) {
    person = request_states_.person_for(
        {request.params, respond, std::bind_front(&Warnings::take, warnings), caller.on_warning});
  }
  try {
    tool->call(
        {service_, arguments, std::move(caller), person, std::bind_front(finish, sandboxd::Stage::working)});
  } catch (const Error& error) {
    finish(sandboxd::Stage::reading_arguments, tl::unexpected<Error>(error));
  }
}

void Methods::read_resource(const Request& request, const Respond& respond) const {
  const auto uri = abbreviate(string_param(request.params, "uri"), 500);
  const RpcError not_found{
      request.era == Era::modern ? RpcError::kInvalidParams : RpcError::kResourceNotFound,
      fmt::format("There is no resource '{}'. Look in resources/list and resources/templates/list.", uri),
      Json{{"uri", uri}}};
  const auto resource =
      std::ranges::find_if(resources_, [&](const Resource& one) { return one.match(uri).has_value(); });
  if (resource == resources_.end()) throw RpcError(not_found);
  resource->read(
      service_, *resource->match(uri), request.caller,
      [=, mime_type = resource->mime_type](const Result<Json>& body) {
        if (!body) {
          const bool is_missing = body.error().code == ErrorCode::experiment_not_found ||
                                  body.error().code == ErrorCode::run_not_found;
          return respond(tl::unexpected<RpcError>({is_missing ? not_found.code : RpcError::kInternalError,
                                                   describe(body.error()), not_found.data}));
        }
        if (body->is_null()) return respond(tl::unexpected<RpcError>(not_found));
        auto text = body->is_string() ? body->get<std::string>() : dump(*body);
        respond(Json{
            {"contents", Json::array({{{"uri", uri}, {"mimeType", mime_type}, {"text", std::move(text)}}})}});
      });
}

}  // namespace sandbox::protocol

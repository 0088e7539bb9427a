#pragma once

#include "actors/service.hpp"
#include "protocol/tools/fields.hpp"

namespace sandbox::protocol {

using JsonReceiver = std::function<void(Result<Json>)>;

struct ToolOutput {
  /// Fits the output schema.
  Json value;
  std::optional<project::Image> image;
  /// If set, the text block is this line and then the value, indented.
  std::optional<std::string> summary;
};

using OutputReceiver = std::function<void(Result<ToolOutput>)>;

class Person;

struct ToolCall {
  actors::Service& service;
  /// Gone once `Tool::call` returns.
  const Json& arguments;
  Caller caller;
  /// Null unless the tool asks, and the client can.
  std::shared_ptr<Person> person;
  OutputReceiver receiver;
};

struct Tool {
  /// Its entry in `tools/list`.
  Json listing;
  /// Throws INVALID_ARGUMENT, or ends the call once.
  std::function<void(ToolCall)> call;
  /// Whether it may put a question to a person.
  bool asks = false;
};

/// What a tool does to the world, from which clients decide whether to ask a person first.
enum class Effect {
  reads,
  /// Runs the agent's commands, which may have a network.
  runs,
  /// Puts something in a sandbox or the store. Doing it twice is as doing it once.
  sets,
  /// Changes something in a sandbox. Doing it twice may change it twice.
  alters,
  /// Ends something for good.
  ends,
  /// Writes to the user's own files.
  applies,
};

struct ToolInfo {
  std::string name;
  std::string title;
  Effect effect = Effect::reads;
  std::string description;
};

Json tool_listing(const ToolInfo& info, const Json& input_schema, const Json& result_schema);

/// Declares a tool once: its schemas, its argument checks and its reference page all come from this.
template <class Request>
class Declare : public Fields<Request, Declare<Request>> {
 public:
  using Response = typename Request::Response;

  /// `defaults` is the request before any argument is read into it.
  explicit Declare(ToolInfo info, Request defaults = {}, Strictness strictness = Strictness::strict)
      : Fields<Request, Declare>(info.name, std::move(defaults), strictness), info_(std::move(info)) {}

  Declare& experiment_id() {
    return this->required("experiment_id", &Request::experiment_id, "From create_experiment.");
  }

  Tool returns(const Object<Response>& object) const { return returns(object.shape()); }

  Tool returns(const Shape<Response>& shape) const {
    return returns(
        shape.schema, [render = std::make_shared<const Shape<Response>>(shape)](const Request& /*any*/) {
          return [render](const Response& response) { return ToolOutput{render->render(response)}; };
        });
  }

  /// `presenter(request)` gives the function that turns that request's response into a `ToolOutput`.
  template <class Presenter>
  Tool returns(const Json& schema, Presenter presenter) const {
    return {tool_listing(info_, this->schema(), schema), [*this, presenter](ToolCall call) {
              auto request = this->read_object("", call.arguments);
              auto present = presenter(request);
              call.service.call(
                  std::move(request),
                  [present = std::move(present), receiver = std::move(call.receiver)](
                      const Result<Response>& result) { receiver(result.map(present)); },
                  std::move(call.caller));
            }};
  }

 private:
  ToolInfo info_;
};

/// The result of `tools/call`, for a tool's value or its error, with the warnings that came up on the way.
Json tool_result(const Result<ToolOutput>& output, const std::vector<std::string>& warnings);

}  // namespace sandbox::protocol

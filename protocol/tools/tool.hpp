#pragma once

#include "actors/service.hpp"
#include "protocol/arguments.hpp"

namespace sandbox::protocol {

using JsonReceiver = std::function<void(Result<Json>)>;

struct ToolOutput {
  /// Fits the output schema.
  Json value;
  std::optional<workspace::Image> image;
};

using OutputReceiver = std::function<void(Result<ToolOutput>)>;

struct Tool {
  /// Its entry in `tools/list`.
  Json listing;
  /// Throws INVALID_ARGUMENT, or calls `receiver` once.
  std::function<void(actors::Service&, const Json& arguments, Caller, OutputReceiver)> call;
};

/// What a tool does to the world, from which clients decide whether to ask a person first.
enum class Effect {
  reads,
  /// Runs the agent's commands, which may have a network.
  runs,
  /// Puts something in a sandbox or the store. Doing it twice is as doing it once.
  sets,
  /// Ends something for good.
  ends,
};

struct ToolInfo {
  std::string name;
  std::string title;
  Effect effect = Effect::reads;
  std::string description;
};

/// The part of a declaration that needs no types.
class ToolSignature {
 public:
  explicit ToolSignature(ToolInfo info);

  void add(const Argument& argument, Json schema, const std::string& description, bool is_required);

  /// Refuses unknown and missing arguments: a misspelt limit must not pass unnoticed.
  void check(const Json& arguments) const;

  /// Null if the argument was left out.
  const Json* find(const Json& arguments, const std::string& name) const;

  Json listing(const Json& result_schema) const;

 private:
  ToolInfo info_;
  Json input_schema_;
};

/// Declares a tool once: its schemas, its argument checks and its reference page all come from this.
template <class Request>
class Declare {
 public:
  using Response = typename Request::Response;

  /// `defaults` is the request before any argument is read into it.
  explicit Declare(ToolInfo info, Request defaults = {})
      : signature_(std::move(info)), defaults_(std::move(defaults)) {}

  template <class T, class Owner>
  Declare& required(const std::string& name, T Owner::* member, const std::string& description,
                    Rules rules = {}) {
    return add({name, std::move(rules)}, member, argument_schema<T>(), description, true);
  }

  /// `member` is a member pointer, or a function that finds a place in the request.
  template <class Member>
  Declare& optional(const std::string& name, Member member, const std::string& description,
                    Rules rules = {}) {
    using T = std::decay_t<std::invoke_result_t<Member, Request&>>;
    auto schema = argument_schema<T>();
    if constexpr (std::is_arithmetic_v<T>) schema["default"] = std::invoke(member, defaults_);
    return add({name, std::move(rules)}, member, std::move(schema), description, false);
  }

  Declare& experiment_id() {
    return required("experiment_id", &Request::experiment_id, "From create_experiment.");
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
    return {signature_.listing(schema), [*this, presenter](actors::Service& service, const Json& arguments,
                                                           Caller caller, OutputReceiver receiver) {
              auto request = read_request(arguments);
              auto present = presenter(request);
              service.call(
                  std::move(request),
                  [present = std::move(present), receiver = std::move(receiver)](
                      const Result<Response>& result) { receiver(result.map(present)); },
                  std::move(caller));
            }};
  }

 private:
  template <class Member>
  Declare& add(const Argument& argument, Member member, Json schema, const std::string& description,
               bool is_required) {
    signature_.add(argument, std::move(schema), description, is_required);
    readers_.emplace_back(argument.name, [argument, member](const Json& json, Request& request) {
      read(argument, json, std::invoke(member, request));
    });
    return *this;
  }

  Request read_request(const Json& arguments) const {
    signature_.check(arguments);
    auto request = defaults_;
    for (const auto& [name, read_into] : readers_) {
      if (const auto* json = signature_.find(arguments, name)) read_into(*json, request);
    }
    return request;
  }

  ToolSignature signature_;
  Request defaults_;
  std::vector<std::pair<std::string, std::function<void(const Json&, Request&)>>> readers_;
};

/// The result of `tools/call`, for a tool's value or its error, with the warnings that came up on the way.
Json tool_result(const Result<ToolOutput>& output, const std::vector<std::string>& warnings);

}  // namespace sandbox::protocol

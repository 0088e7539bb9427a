#pragma once

#include "actors/service.hpp"
#include "protocol/arguments.hpp"

namespace sandbox::protocol {

using JsonReceiver = std::function<void(Result<Json>)>;

struct Tool {
  /// Its entry in `tools/list`.
  Json listing;
  /// Throws INVALID_ARGUMENT, or gives `receiver` a value that fits the output schema.
  std::function<void(actors::Service&, const Json& arguments, Caller, JsonReceiver)> call;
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

  template <class T, class Owner>
  Declare& optional(const std::string& name, T Owner::* member, const std::string& description,
                    Rules rules = {}) {
    auto schema = argument_schema<T>();
    if constexpr (std::is_arithmetic_v<T>) schema["default"] = defaults_.*member;
    return add({name, std::move(rules)}, member, std::move(schema), description, false);
  }

  Declare& experiment_id() {
    return required("experiment_id", &Request::experiment_id, "From create_experiment.");
  }

  Tool returns(const Object<Response>& object) const { return returns(object.shape()); }

  Tool returns(const Shape<Response>& shape) const {
    return {signature_.listing(shape.schema),
            [*this, render = std::make_shared<const decltype(shape.render)>(shape.render)](
                actors::Service& service, const Json& arguments, Caller caller, JsonReceiver receiver) {
              service.call(
                  read_request(arguments),
                  [render, receiver = std::move(receiver)](const Result<Response>& result) {
                    receiver(result.map(*render));
                  },
                  std::move(caller));
            }};
  }

 private:
  template <class Member>
  Declare& add(const Argument& argument, Member member, Json schema, const std::string& description,
               bool is_required) {
    signature_.add(argument, std::move(schema), description, is_required);
    readers_.emplace_back(argument.name, [argument, member](const Json& json, Request& request) {
      read(argument, json, request.*member);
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

/// The result of `tools/call`, for a tool's value or its error.
Json tool_result(const Result<Json>& value);

}  // namespace sandbox::protocol

#pragma once

#include "actors/service.hpp"
#include "protocol/tools/arguments.hpp"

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

/// Declares a tool once: its schemas, its argument checks and its reference page all come from this. It also
/// declares an object among a tool's arguments, of whose `info` only the name counts, for errors.
template <class T>
class Declare {
 public:
  using Reader = std::function<void(const Argument&, const Json&, T&)>;

  /// `defaults` is the value before any argument is read into it.
  explicit Declare(ToolInfo info, Strictness strictness = Strictness::strict, T defaults = {})
      : info_(std::move(info)), signature_(info_.name, strictness), defaults_(std::move(defaults)) {}

  Declare& experiment_id() { return required("experiment_id", &T::experiment_id, "From create_experiment."); }

  template <class Value, class Owner>
  Declare& required(const std::string& name, Value Owner::* member, const std::string& description,
                    Rules rules = {}) {
    return custom({name, std::move(rules)}, argument_schema<Value>(), description, reader_of(member), true);
  }

  /// `member` is a member pointer, or a function that finds a place in the `T`.
  template <class Member>
  Declare& optional(const std::string& name, Member member, const std::string& description,
                    Rules rules = {}) {
    using Value = std::decay_t<std::invoke_result_t<Member, T&>>;
    auto schema = argument_schema<Value>();
    if constexpr (std::is_arithmetic_v<Value>) schema["default"] = std::invoke(member, defaults_);
    return custom({name, std::move(rules)}, std::move(schema), description, reader_of(member));
  }

  /// One that is read in a way of its own.
  Declare& custom(const Argument& argument, Json schema, const std::string& description, Reader reader,
                  bool is_required = false) {
    signature_.add(argument, std::move(schema), description, is_required);
    readers_.emplace_back(argument, std::move(reader));
    return *this;
  }

  const Json& schema() const { return signature_.schema(); }

  T read_object(const std::string& path, const Json& object) const {
    signature_.check(path, object);
    auto value = defaults_;
    for (const auto& [argument, read_into] : readers_) {
      if (const auto* json = signature_.find(object, argument.name)) {
        read_into({member_path(path, argument.name), argument.rules}, *json, value);
      }
    }
    return value;
  }

  template <class Response>
  Tool returns(const Shape<Response>& shape,
               std::type_identity_t<std::string (*)(const Response&)> summarise = nullptr) const {
    auto present = [shared = std::make_shared<const Shape<Response>>(shape), summarise](const Response& it) {
      return ToolOutput{.value = shared->render(it),
                        .summary = summarise ? std::optional(summarise(it)) : std::nullopt};
    };
    return returns(shape.schema, [present](const T& /*any*/) { return present; });
  }

  /// `presenter(request)` gives the function that turns that request's response into a `ToolOutput`.
  template <class Presenter>
  Tool returns(const Json& result_schema, Presenter presenter) const {
    return {tool_listing(info_, schema(), result_schema), [*this, presenter](ToolCall call) {
              auto request = read_object("", call.arguments);
              auto present = presenter(request);
              call.service.call(
                  std::move(request),
                  [present = std::move(present), receiver = std::move(call.receiver)](
                      const Result<typename T::Response>& result) { receiver(result.map(present)); },
                  std::move(call.caller));
            }};
  }

 private:
  template <class Member>
  static Reader reader_of(Member member) {
    return [member](const Argument& argument, const Json& json, T& into) {
      read(argument, json, std::invoke(member, into));
    };
  }

  ToolInfo info_;
  Signature signature_;
  T defaults_;
  std::vector<std::pair<Argument, Reader>> readers_;
};

/// The result of `tools/call`, for a tool's value or its error, with the warnings that came up on the way.
Json tool_result(const Result<ToolOutput>& output, const std::vector<std::string>& warnings);

}  // namespace sandbox::protocol

#pragma once

#include "protocol/tools/arguments.hpp"

namespace sandbox::protocol {

/// `lax` lets unknown and missing arguments pass, as mcp-sandboxd does.
enum class Strictness { strict, lax };

/// The part of a declaration that needs no types. `path` names the object within a call's arguments.
class Signature {
 public:
  Signature(std::string owner, Strictness strictness);

  void add(const Argument& argument, Json schema, const std::string& description, bool is_required);

  /// Refuses unknown and missing arguments: a misspelt limit must not pass unnoticed.
  void check(const std::string& path, const Json& object) const;

  /// Null if the argument was left out.
  const Json* find(const Json& object, const std::string& name) const;

  const Json& schema() const { return schema_; }

 private:
  std::string owner_;
  Strictness strictness_;
  Json schema_;
};

std::string member_path(const std::string& path, const std::string& name);

template <class T>
class Record;

/// Declares how the members of a JSON object are read into a `T`. Each method returns the `Self` it is part
/// of.
template <class T, class Self>
class Fields {
 public:
  using Reader = std::function<void(const Argument&, const Json&, T&)>;

  template <class Value, class Owner>
  Self& required(const std::string& name, Value Owner::* member, const std::string& description,
                 Rules rules = {}) {
    return add({name, std::move(rules)}, argument_schema<Value>(), description, true, reader_of(member));
  }

  /// `member` is a member pointer, or a function that finds a place in the `T`.
  template <class Member>
  Self& optional(const std::string& name, Member member, const std::string& description, Rules rules = {}) {
    using Value = std::decay_t<std::invoke_result_t<Member, T&>>;
    auto schema = argument_schema<Value>();
    if constexpr (std::is_arithmetic_v<Value>) schema["default"] = std::invoke(member, defaults_);
    return add({name, std::move(rules)}, std::move(schema), description, false, reader_of(member));
  }

  /// An optional one that is read in a way of its own.
  Self& custom(const std::string& name, Json schema, const std::string& description, Reader reader) {
    return add({name}, std::move(schema), description, false, std::move(reader));
  }

  /// An optional object. `member` is as above, and the `Record` must declare all of it.
  template <class Member, class Inner>
  Self& object(const std::string& name, Member member, const Record<Inner>& inner,
               const std::string& description) {
    return custom(name, inner.schema(), description,
                  [member, inner](const Argument& argument, const Json& json, T& into) {
                    std::invoke(member, into) = inner.read_object(argument.name, unquoted(json));
                  });
  }

  /// A required list of at least one object.
  template <class Inner, class Owner>
  Self& objects(const std::string& name, std::vector<Inner> Owner::* member, const Record<Inner>& inner,
                const std::string& description) {
    const auto reader = [member, inner](const Argument& argument, const Json& json, T& into) {
      const auto list = unquoted(json);
      if (!list.is_array()) throw argument.invalid("must be a list of objects");
      auto& items = into.*member;
      for (const auto& item : list) {
        items.push_back(inner.read_object(argument.name + "[" + std::to_string(items.size()) + "]", item));
      }
    };
    return add({name, {.min = 1}}, list_schema(inner.schema()), description, true, reader);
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

 private:
  friend Self;

  Fields(std::string owner, T defaults, Strictness strictness)
      : signature_(std::move(owner), strictness), defaults_(std::move(defaults)) {}

  template <class Member>
  static Reader reader_of(Member member) {
    return [member](const Argument& argument, const Json& json, T& into) {
      read(argument, json, std::invoke(member, into));
    };
  }

  Self& add(const Argument& argument, Json schema, const std::string& description, bool is_required,
            Reader reader) {
    signature_.add(argument, std::move(schema), description, is_required);
    readers_.emplace_back(argument, std::move(reader));
    return static_cast<Self&>(*this);
  }

  Signature signature_;
  T defaults_;
  std::vector<std::pair<Argument, Reader>> readers_;
};

/// An object among a tool's arguments.
template <class T>
class Record : public Fields<T, Record<T>> {
 public:
  /// `noun` names it in errors.
  Record(std::string noun, Strictness strictness) : Fields<T, Record>(std::move(noun), {}, strictness) {}
};

}  // namespace sandbox::protocol

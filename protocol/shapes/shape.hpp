#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/base/time.hpp"
#include "protocol/json.hpp"

// A shape says once how a value looks in JSON, and yields both its schema and its rendering.
namespace sandbox::protocol {

template <class T>
struct Shape {
  Json schema;
  std::function<Json(const T&)> render;
};

// Schemas are built out of line, which keeps this header cheap to compile.
Json type_schema(const char* type);
Json list_schema(Json items);
Json nullable_schema(Json schema);
void add_property(Json& object_schema, const std::string& name, Json schema, bool is_required = true);
void add_properties(Json& object_schema, const Json& from);

/// Wraps `inner` in the optionals and vectors that `V` has around a `T`.
template <class V, class T>
Shape<V> lift(const Shape<T>& inner) {
  if constexpr (std::same_as<V, T>) {
    return inner;
  } else {
    auto item = lift<typename V::value_type>(inner);
    if constexpr (requires(V value) { value.has_value(); }) {
      return {nullable_schema(item.schema),
              [render = item.render](const V& value) { return value ? render(*value) : Json(); }};
    } else {
      return {list_schema(item.schema), [render = item.render](const V& values) {
                auto list = Json::array();
                for (const auto& value : values) list.push_back(render(value));
                return list;
              }};
    }
  }
}

/// The shape of a value that needs no declaration.
template <class T>
Shape<T> plain() {
  if constexpr (NamedEnum<T>) {
    // Not an `enum`, or a value added later would fail old clients' checks.
    return {type_schema("string"), [](const T& value) { return Json(name_of(value)); }};
  } else if constexpr (std::same_as<T, Timestamp>) {
    return {type_schema("string"), [](const T& value) { return Json(format_time(value)); }};
  } else if constexpr (std::is_arithmetic_v<T> || std::is_convertible_v<T, std::string>) {
    const char* type = std::same_as<T, bool>    ? "boolean"
                       : std::integral<T>       ? "integer"
                       : std::floating_point<T> ? "number"
                                                : "string";
    return {type_schema(type), [](const T& value) { return Json(value); }};
  } else {
    return lift<T>(plain<typename T::value_type>());
  }
}

/// Declares a JSON object field by field. A getter is a member pointer or a function of `T`.
template <class T>
class Object : public Shape<T> {
 public:
  template <class Get>
  using ValueOf = std::decay_t<std::invoke_result_t<Get, const T&>>;

  Object() : Shape<T>{type_schema("object"), [](const T& /*any*/) { return Json::object(); }} {}

  template <class Get, class U = ValueOf<Get>>
  Object& field(const std::string& name, Get get, const Shape<U>& inner = plain<U>()) {
    field_if(name, [](const T& /*any*/) { return true; }, get, inner);
    this->schema["required"].push_back(name);
    return *this;
  }

  /// A field that is left out unless `is_there(value)`.
  template <class Test, class Get, class U>
  Object& field_if(const std::string& name, Test is_there, Get get, const Shape<U>& inner) {
    const auto lifted = lift<ValueOf<Get>>(inner);
    add_property(this->schema, name, lifted.schema, false);
    return then([name, is_there, get, show = lifted.render](const T& value, Json& object) {
      if (std::invoke(is_there, value)) object[name] = show(std::invoke(get, value));
    });
  }

  template <class Get>
  Object& field_unless_empty(const std::string& name, Get get) {
    const auto is_there = [get](const T& value) { return std::invoke(get, value) != ValueOf<Get>(); };
    return field_if(name, is_there, get, plain<ValueOf<Get>>());
  }

  /// Takes all of another object's fields as its own.
  template <class Get>
  Object& embed(Get get, const Object<ValueOf<Get>>& inner) {
    add_properties(this->schema, inner.schema);
    return then([get, show = inner.render](const T& value, Json& object) {
      object.update(show(std::invoke(get, value)));
    });
  }

  Shape<T> shape() const { return *this; }

 private:
  Object& then(std::function<void(const T&, Json&)> write) {
    this->render = [before = std::move(this->render), write = std::move(write)](const T& value) {
      auto object = before(value);
      write(value, object);
      return object;
    };
    return *this;
  }
};

}  // namespace sandbox::protocol

#pragma once

#include <map>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "core/base/metrics.hpp"

namespace sandbox::protocol::http {

struct Family {
  std::string name;
  std::string help;
  /// Empty if it has none.
  std::string label;
  /// Shown from the start, or a rate would miss the first of each.
  std::vector<std::string> known_values{""};

  std::string label_of(const std::string& value) const {
    return label.empty() ? "" : label + "=\"" + value + "\"";
  }
};

/// Prometheus's text format. Label values come from the program, and need no escaping.
struct Exposition {
  void single(const char* type, const Family& family, auto value) {
    begin(type, family);
    sample(family.name, "", value);
  }

  void by_label(const char* type, const Family& family, std::map<std::string, std::int64_t> values) {
    begin(type, family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, count] : values) sample(family.name, family.label_of(value), count);
  }

  void histogram(const Family& family, std::map<std::string, metrics::Histogram> values) {
    begin("histogram", family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, timings] : values) {
      const auto label = family.label_of(value);
      const auto bucket = [&](const auto& bound, std::int64_t count) {
        sample(family.name + "_bucket", fmt::format("{}{}le=\"{}\"", label, label.empty() ? "" : ",", bound),
               count);
      };
      for (std::size_t index = 0; index < metrics::kBuckets.size(); ++index) {
        bucket(metrics::kBuckets.at(index), timings.within.at(index));
      }
      bucket("+Inf", timings.count);
      sample(family.name + "_sum", label, timings.sum_seconds);
      sample(family.name + "_count", label, timings.count);
    }
  }

  void begin(const char* type, const Family& family) {
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, type);
  }

  void sample(const std::string& name, const std::string& labels, auto value) {
    text += fmt::format("{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}", value);
  }

  std::string text;
};

}  // namespace sandbox::protocol::http

#pragma once

#include <fmt/format.h>

#include "core/base/metrics.hpp"
#include "core/base/text.hpp"

namespace sandbox::protocol::http {

struct Family {
  std::string name;
  std::string help;
  /// Empty if it has none.
  std::string label;
  /// Shown from the start, or a rate would miss the first of each.
  std::vector<std::string> known_values{""};
};

/// Prometheus's text format. Label values come from the program, and need no escaping.
class Exposition {
 public:
  void single(const char* type, const Family& family, double value) {
    begin(type, family);
    sample(family.name, {}, value);
  }

  void by_label(const char* type, const Family& family, std::map<std::string, std::int64_t> values) {
    begin(type, family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, count] : values) sample(family.name, labels_of(family, value), count);
  }

  void histogram(const Family& family, std::map<std::string, metrics::Histogram> values) {
    begin("histogram", family);
    for (const auto& known : family.known_values) values.try_emplace(known);
    for (const auto& [value, timings] : values) {
      const auto labels = labels_of(family, value);
      const auto bucket = [&](const auto& bound, std::int64_t count) {
        auto with_bound = labels;
        with_bound.push_back(fmt::format("le=\"{}\"", bound));
        sample(family.name + "_bucket", with_bound, count);
      };
      for (std::size_t index = 0; index < metrics::kBuckets.size(); ++index) {
        bucket(metrics::kBuckets.at(index), timings.within.at(index));
      }
      bucket("+Inf", timings.count);
      sample(family.name + "_sum", labels, timings.sum_seconds);
      sample(family.name + "_count", labels, timings.count);
    }
  }

  std::string text() && { return std::move(text_); }

 private:
  static std::vector<std::string> labels_of(const Family& family, const std::string& value) {
    if (family.label.empty()) return {};
    return {fmt::format("{}=\"{}\"", family.label, value)};
  }

  void begin(const char* type, const Family& family) {
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, type);
  }

  void sample(const std::string& name, const std::vector<std::string>& labels, auto value) {
    text_ += fmt::format("{}{} {}\n", name, labels.empty() ? "" : "{" + join(labels, ",") + "}", value);
  }

  std::string text_;
};

/// The `process_*` metrics that Prometheus's own clients give.
void add_process(Exposition& page);

}  // namespace sandbox::protocol::http

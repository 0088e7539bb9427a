#include "project/results/test_report/parsers/python_traceback.hpp"

#include "project/results/test_report/places.hpp"

namespace sandbox::test_report {

void PythonTraceback::read_line(std::string_view line, Failure& failure) {
  if (starts_at(line)) {
    part_ = Part::frames;
  } else if (line.empty()) {
    part_ = Part::outside;
  } else if (part_ == Part::message) {
    failure.add_to_message(line);
  } else if (part_ == Part::frames && line.starts_with("  File \"")) {
    locate_from(line, failure);
  } else if (part_ == Part::frames && !line.starts_with(' ')) {
    failure.replace_message(line);
    part_ = Part::message;
  }
}

}  // namespace sandbox::test_report

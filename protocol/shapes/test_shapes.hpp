#pragma once

#include "core/model/test_summary.hpp"
#include "protocol/shapes/shape.hpp"

// A test run's summary in JSON. Fields may be added, and never taken away.
namespace sandbox::protocol {

Object<TestSummary> test_summary_shape();

}  // namespace sandbox::protocol

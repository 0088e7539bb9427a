#pragma once

// Why a package of Go's did not run all its tests, for both forms of its output.
namespace sandbox::test_report {

inline constexpr auto kGoPanic = "A panic ended a package's run, so the tests after it did not run.";
inline constexpr auto kGoExit = "A package's process ended in the middle of a test.";

}  // namespace sandbox::test_report

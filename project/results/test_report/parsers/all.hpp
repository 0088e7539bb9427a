#pragma once

#include <array>
#include <memory>

#include "project/results/test_report/parser.hpp"

namespace sandbox::test_report {

std::unique_ptr<Parser> make_node_test_parser();
std::unique_ptr<Parser> make_jest_parser();
std::unique_ptr<Parser> make_pytest_parser();
std::unique_ptr<Parser> make_cargo_parser();
std::unique_ptr<Parser> make_go_parser();
std::unique_ptr<Parser> make_go_json_parser();
std::unique_ptr<Parser> make_mocha_parser();
std::unique_ptr<Parser> make_vitest_parser();
std::unique_ptr<Parser> make_tap_parser();
std::unique_ptr<Parser> make_unittest_parser();
std::unique_ptr<Parser> make_ctest_parser();
std::unique_ptr<Parser> make_maven_parser();
std::unique_ptr<Parser> make_gradle_parser();
std::unique_ptr<Parser> make_bun_parser();
std::unique_ptr<Parser> make_ava_parser();
std::unique_ptr<Parser> make_rspec_parser();
std::unique_ptr<Parser> make_minitest_parser();
std::unique_ptr<Parser> make_meson_parser();
std::unique_ptr<Parser> make_automake_parser();
std::unique_ptr<Parser> make_googletest_parser();
std::unique_ptr<Parser> make_catch2_parser();
std::unique_ptr<Parser> make_doctest_parser();
std::unique_ptr<Parser> make_stray_error_parser();

/// A new runner is a file in this folder and an entry here. The first that finds anything names the
/// framework.
inline constexpr std::array kParserFactories{
    make_node_test_parser, make_jest_parser,     make_pytest_parser,     make_cargo_parser,
    make_go_parser,        make_go_json_parser,  make_mocha_parser,      make_vitest_parser,
    make_tap_parser,       make_unittest_parser, make_ctest_parser,      make_maven_parser,
    make_gradle_parser,    make_bun_parser,      make_ava_parser,        make_rspec_parser,
    make_minitest_parser,  make_meson_parser,    make_automake_parser,   make_googletest_parser,
    make_catch2_parser,    make_doctest_parser,  make_stray_error_parser};

}  // namespace sandbox::test_report

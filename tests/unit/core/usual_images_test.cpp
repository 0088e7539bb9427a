#include "core/policy/images.hpp"
#include "tests/support/helpers.hpp"

namespace sandbox {
namespace {

TEST_CASE("the usual toolchains' images are allowed by default, and neither lookalikes nor retired ones") {
  for (const auto* image :
       {"maven:3-eclipse-temurin-21", "gradle:8-jdk21", "oven/bun:1",
        "ghcr.io/astral-sh/uv:python3.12-bookworm", "mcr.microsoft.com/devcontainers/python:3",
        "mcr.microsoft.com/playwright:v1.48.0-noble", "mcr.microsoft.com/playwright/python:v1.48.0"}) {
    CAPTURE(image);
    CHECK_NOTHROW(check_image(image, {}));
  }
  for (const auto* image : {"openjdk:17", "oven/other", "ghcr.io/astral-sh/uv-other"}) {
    CAPTURE(image);
    CHECK_THROWS_AS(check_image(image, {}), Error);
  }
}

}  // namespace
}  // namespace sandbox

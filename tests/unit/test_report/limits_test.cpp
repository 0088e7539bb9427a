#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "tests/unit/test_report/summaries.hpp"

namespace sandbox {
namespace {

using namespace summaries;

TEST_CASE("repeats of a message are grouped, the commonest first") {
  std::string out = "FAILED a.py::odd_one - rare\n";
  for (int index = 0; index < 5000; ++index) out += fmt::format("FAILED a.py::t{} - no database\n", index);
  const auto summary = summary_of({out + "5001 failed in 61.00s (0:01:01)\n"}, 1);
  CHECK(failures(summary) == Lines{"a.py::t0 @ a.py:0 no database", "a.py::odd_one @ a.py:0 rare"});
  CHECK(summary.failures.at(0).count == 5000);
  CHECK(summary.failures_total == 5001);
  CHECK(summary.failing_tests.size() == 25);
}

TEST_CASE("5,000 long and distinct failures give a small summary") {
  const std::string padding(300, 'x');
  std::string out;
  for (int index = 0; index < 5000; ++index) {
    out += fmt::format("FAILED a.py::t{0}{1} - {0}{1}\n", index, padding);
  }
  const auto summary = summary_of({out}, 1);
  CHECK(everything(summary).size() < 2750);
  CHECK(summary.failures.size() >= 3);
  CHECK(summary.failures.at(0).message.value().ends_with("…"));
  CHECK(summary.failures_total == 5000);
}

TEST_CASE("huge counts stop growing instead of overflowing") {
  std::string out;
  for (int index = 0; index < 10'000; ++index) out += "99999999999999999999999 passed in 1s\n";
  CHECK(summary_of({out}, 0).total == 1'000'000'000'000'000);
}

TEST_CASE("an endless line, a progress bar and invalid UTF-8 lose nothing that follows") {
  const auto summary = summary_of({std::string(1'000'000, 'x') + "\nFAILED a.py::t\xff - bad \xc3\n" +
                                   std::string(10'000, '#') + "\r\x1b[K1 failed in 1s\r\x1b[0m\r\n"},
                                  1);
  CHECK(verdict(summary) == "pytest failed 0/1/0");
  CHECK(failures(summary) == Lines{"a.py::t\uFFFD @ a.py:0 bad \uFFFD"});
}

TEST_CASE("chunk boundaries, the streams' interleaving and CRLF never change the result") {
  std::mt19937 random(7);
  const auto with_crlf = [](const std::string& text) {
    const auto lines = split(text, '\n');
    return join({lines.begin(), lines.end()}, "\r\n");
  };
  const auto take = [&](std::string_view& rest, std::size_t longest) {
    const auto chunk = rest.substr(0, random() % (longest + 1));
    rest.remove_prefix(chunk.size());
    return chunk;
  };
  for (const auto& name : fixture_names()) {
    INFO(name);
    const auto plain = fixture(name);
    const auto expected = everything(summary_of(plain, 1));
    for (const auto& output : {plain, Output{with_crlf(plain.out), with_crlf(plain.err)}}) {
      for (const std::size_t longest : {1U, 7U, 300U}) {
        TestOutputReader reader;
        std::string_view out = output.out;
        std::string_view err = output.err;
        while (!out.empty() || !err.empty()) {
          reader.feed_stdout(take(out, longest));
          reader.feed_stderr(take(err, longest));
        }
        CHECK(everything(reader.finish(1, {})) == expected);
      }
    }
  }
}

TEST_CASE("shuffled and damaged output gives a small summary in valid UTF-8") {
  std::mt19937 random(11);
  std::string all;
  for (const auto& name : fixture_names()) all += fixture(name).out + fixture(name).err;
  const auto lines = split(all, '\n');
  for (int round = 0; round < 100; ++round) {
    std::string out;
    for (int piece = 0; piece < 60; ++piece) {
      const auto first = random() % lines.size();
      const auto end = std::min(first + 1 + (random() % 8), lines.size());
      for (auto index = first; index < end; ++index) out.append(lines[index]) += '\n';
      out[random() % out.size()] = static_cast<char>(random());
    }
    const auto text = everything(summary_of({out}, 1));
    CHECK(is_utf8(text));
    CHECK(text.size() < 2750);
  }
}

}  // namespace
}  // namespace sandbox

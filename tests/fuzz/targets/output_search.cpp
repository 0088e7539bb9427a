// The input's first line is a pattern to search for, and the rest a job's output.
#include "project/results/output_search.hpp"

#include "core/base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace sandbox::fuzz {
namespace {

// Small, so that short inputs have several pages and a gap.
constexpr std::size_t kPageBytes = 80;
constexpr std::size_t kCapturedBytes = 400;

Job job_that_printed(const Chunks& chunks) {
  Job job;
  job.status = JobStatus::completed;
  for (const auto chunk : chunks) job.out.append(chunk, kCapturedBytes);
  job.out.shrink_to(kCapturedBytes);
  return job;
}

std::string all_pages(const Job& job, OutputQuery query, std::size_t most_per_page) {
  std::string text;
  for (query.offset = 0; query.offset;) {
    const auto page = show_output(job, query, kPageBytes);
    require(is_utf8(page.out.text) && page.out.text.size() <= most_per_page, "a page is short, valid UTF-8");
    require(page.next_offset.has_value() == page.out.truncated, "a page that was cut says where to go on");
    require(!page.next_offset || page.next_offset > query.offset, "paging moves on");
    text += page.out.text;
    query.offset = page.next_offset;
  }
  return text;
}

void check_paging(const Job& job, std::string_view printed) {
  const auto excerpt = show_output(job, {}, kPageBytes).out.text;
  require(is_utf8(excerpt) && excerpt.size() <= kPageBytes, "an excerpt is valid UTF-8 within its limit");
  // A stray byte becomes three, and a gap has a marker.
  const auto text = all_pages(job, {}, (3 * kPageBytes) + 64);
  if (job.out.has_gap() || readable_output(printed) != printed) return;
  require(text == printed, "the pages add up to the output");
}

bool shows_a_match(std::string_view line) {
  const auto separator = line.find_first_not_of("0123456789");
  return separator != std::string_view::npos && line[separator] == ':';
}

void check_search(const Job& job, const std::string& expression) {
  OutputQuery query{.context_lines = job.out.total_bytes % 3};
  try {
    query.grep.emplace("grep", expression);
  } catch (const Error& error) {
    return require(is_utf8(error.message) && error.message.size() <= 800, "a refusal is short, valid UTF-8");
  }
  // A page holds at least one line, however long.
  const auto text = all_pages(job, query, (3 * kCapturedBytes) + 128);
  require(std::ranges::count_if(split(text, '\n'), shows_a_match) ==
              show_output(job, query, kPageBytes).matching_lines,
          "the pages show each matching line once");
}

void check(std::string_view input) {
  // RE2 is slow to compile long patterns, and is not what is tested.
  const auto expression = take_line(input).substr(0, 32);
  const auto job = job_that_printed({input});
  const auto cut = job_that_printed(chunks_of(input));
  require(job.out.head == cut.out.head && job.out.tail == cut.out.tail, "the cuts make no difference");
  require(input.starts_with(job.out.head) && input.ends_with(job.out.tail), "the start and the end are kept");
  check_paging(job, input);
  check_search(job, expression);
}

const Target target("output_search", check);

}  // namespace
}  // namespace sandbox::fuzz

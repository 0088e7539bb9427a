// Options that are linked into a sanitized program, so that they hold whatever environment a test gives it.
// Reports go to files, since a test may kill its server or never look at how it ended.

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the sanitizers choose these
// names.
extern "C" const char* __asan_default_options() {
  // A failed libstdc++ assertion and an uncaught exception both abort. The wrapper of memmem checks all the
  // rest of a text at each match, which takes quadratic time.
  return "log_path='" SANDBOX_MCP_REPORTS_DIR "/report':handle_abort=1:handle_sigill=1:intercept_memmem=0";
}

extern "C" const char* __ubsan_default_options() {
  return "log_path='" SANDBOX_MCP_REPORTS_DIR "/report':print_stacktrace=1";
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

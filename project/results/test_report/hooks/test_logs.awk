# Reads the log of CTest, Meson or Automake, which go by a test program's exit code alone. For each test that passed with
# no framework's summary, it prints "cut PROGRAM" if a framework had begun, or "quiet PROGRAM" if one might have unseen.
function judge(    words, count, at, program, has_options, only_looks) {
  count = split(command, words, /"? +"?|"/)
  for (at = 1; at <= count; at++) {
    if (program == "" && words[at] !~ /^[A-Za-z_][A-Za-z_0-9]*=/) program = words[at]
    if (words[at] ~ /^-/) has_options = 1
    if (words[at] ~ /^--?([a-z]+[-_])?(list|help|version|count)/) only_looks = 1
  }
  if (passed && !ended && !expects_text && !only_looks) {
    if (began || command ~ /gtest_brief|GTEST_BRIEF/) print "cut " program
    else if (!has_options && program != "") print "quiet " program
  }
  command = ""
  passed = began = ended = expects_text = 0
}

/Running [0-9]+ tests? from |^Randomness seeded to: |doctest version is / { began = 1 }
/ test (suite|case)s? ran\.|All tests passed|test cases?: |^Passed .*test case|No tests ran|<\/(Catch|testsuites)>|^1\.\.[0-9]/ {
  ended = 1
}

FILENAME ~ /LastTest[^\/]*$/ {
  if (/^[0-9]+\/[0-9]+ Testing: /) judge()
  if (command == "" && /^Command: /) command = substr($0, 10)
  if (/^Test Pass Reason:/) expects_text = 1
  if ($0 == "Test Passed.") passed = 1
  next
}

FILENAME ~ /meson-logs\/[^\/]*$/ {
  if (/^=+ [0-9]+\/[0-9]+ =+$/) judge()
  if (command == "" && sub(/^command: +/, "")) command = $0
  if (/^result: +exit status 0$/) passed = 1
  next
}

/^PASS .* \(exit status: 0\)$/ {
  command = FILENAME
  sub(/\.log$/, "", command)
  passed = 1
}

END { judge() }

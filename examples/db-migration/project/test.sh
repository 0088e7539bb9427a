#!/bin/sh
# Applies migration.sql, and reports in TAP on what it has left.
count=0 failures=0

# check NAME COMMAND...
check() {
  name=$1
  shift
  count=$((count + 1))
  if "$@" >/dev/null 2>&1; then verdict=ok; else verdict='not ok' failures=$((failures + 1)); fi
  echo "$verdict $count - $name"
}

holds() { [ "$(echo "SELECT $1" | ./apply.sh -)" = t ]; }
refuses() { ! echo "$1" | ./apply.sh -; }

echo 'TAP version 13'
echo 1..3
check 'the migration applies' ./apply.sh migration.sql
check 'no order is lost' holds 'count(*) = 4 FROM orders'
check 'an address cannot be taken twice' refuses "INSERT INTO accounts (email) VALUES ('BILLING@example.com')"
[ "$failures" = 0 ]

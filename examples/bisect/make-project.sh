#!/bin/sh
# Makes the example's repository in the folder that is given.
set -eu
git init --quiet --initial-branch=main "$1"
cd "$1"

commit() {
  git add --all
  git -c user.name=Example -c user.email=example@example.invalid commit --quiet --message "$1"
}

printf 'def total(prices):\n    return round(sum(prices), 2)\n' >total.py
commit 'Add up prices'
git tag v1.0
echo 'Adds up prices.' >README.md
commit 'Say what it does'
printf 'def total(prices):\n    return sum(round(price, 2) for price in prices)\n' >total.py
commit 'Round each price'
echo '__pycache__/' >.gitignore
commit 'Ignore bytecode'

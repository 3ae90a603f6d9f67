#!/usr/bin/env bash
# Gradescope copies this file to /autograder, and runs it there.
here=$(cd "$(dirname "$0")" && pwd)
for root in "$here" "$here/.." "$PWD" /autograder; do
    [ -f "$root/source/fallback.json" ] && break
done
root=$(cd "$root" && pwd) || exit 1

# First, so that the student is told what happened even if all the rest fails.
mkdir -p "$root/results"
cp "$root/source/fallback.json" "$root/results/results.json"

python=/opt/grader/bin/python
[ -x "$python" ] || python=python3

# Gradescope keeps no result of a run that it stops, by default after 600 s. So stop before that.
cd "$root/source" && timeout --kill-after=5 560 "$python" -m autograder.gradescope "$root"
echo "The engine ended with status $?."

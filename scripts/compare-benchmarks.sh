#!/usr/bin/env bash
# usage: compare-benchmarks.sh TABLE CHECKED UNCHECKED
# Runs the two builds of the benchmark in turn, ROUNDS times or three, and prints the best of each beside the other's.
set -euo pipefail

for _ in $(seq "${ROUNDS:-3}"); do
  "$2" "$1" | sed 's/^/1 /'
  "$3" "$1" | sed 's/^/2 /'
done | awk '
  NF == 7 && $3 + 0 > 0 {
    if (!($2 in seen)) { seen[$2]; names[++count] = $2 }
    if (!(($1, $2) in time) || $3 < time[$1, $2]) time[$1, $2] = $3
  }
  END {
    printf "%-24s %10s %10s %7s\n", "GPU time in us", "checked", "unchecked", "cost"
    for (i = 1; i <= count; ++i) {
      n = names[i]
      printf "%-24s %10.2f %10.2f %6.2f%%\n", n, time[1, n], time[2, n], 100 * (time[1, n] / time[2, n] - 1)
    }
  }'

#!/usr/bin/env bash
# usage: compare-benchmarks.sh TABLE OURS OTHER OTHERS-NAME
# Runs the two builds of the benchmark in turn, ROUNDS times or three, and prints the best of each beside the other's.
# A wrong result of ours is an error. A row that the other build cannot run, or gets wrong, has no figures for it.
set -euo pipefail

for _ in $(seq "${ROUNDS:-3}"); do
  "$2" "$1" | sed 's/^/1 /'
  { "$3" "$1" || true; } | sed 's/^/2 /'
done | awk -v other="$4" '
  $3 == "FAILED:" && !failed[$1, $2]++ { print ($1 == 1 ? "ours:" : other ":") substr($0, 2) }
  NF == 6 && $3 + 0 > 0 {
    if (!($2 in seen)) { seen[$2]; names[++count] = $2 }
    if (!(($1, $2) in time) || $3 < time[$1, $2]) time[$1, $2] = $3
    if ($6 != "-" && (!(($1, $2) in host) || $6 < host[$1, $2])) host[$1, $2] = $6
  }
  END {
    printf "%-24s %10s %10s %7s %10s %10s %7s\n", "times in us", "ours", other, "ratio", "host", other, "more"
    for (i = 1; i <= count; ++i) {
      n = names[i]
      printf "%-24s %10.2f", n, time[1, n]
      if ((2, n) in time) printf " %10.2f %7.4f", time[2, n], time[1, n] / time[2, n]
      if ((1, n) in host && (2, n) in host) printf " %10.2f %10.2f %7.2f", host[1, n], host[2, n], host[1, n] - host[2, n]
      printf "\n"
    }
  }'

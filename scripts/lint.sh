#!/usr/bin/env bash
# usage: lint.sh BUILD-FOLDER JOBS
# The folder is a configured emulator build, where every .cu file is plain C++ that clang-tidy can read.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

for tool in clang-format clang-tidy clang-query shellcheck ruff mypy; do
  command -v $tool >/dev/null || { echo "lint: $tool is missing. Install it from Debian or conda-forge." >&2 && exit 1; }
done

echo "clang-format"
find Eigen-contrib bench examples test -type f \( -name '*.h' -o -name '*.cpp' -o -name '*.cu' -o -name 'Tensor*' -o -name DLPack -o -name Nccl \) -print0 |
  xargs -0 clang-format --dry-run --Werror

echo "shellcheck"
shellcheck --external-sources run .ci/run scripts/*.sh

echo "ruff and mypy"
ruff check --no-cache --quiet bench examples test
ruff format --no-cache --quiet --diff bench examples test
mypy --no-error-summary

echo "public names"
scripts/public-names.sh "$1"

echo "clang-tidy"
# The large units, whose names start with all_, come first, so that no core waits for one at the end.
sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$1/compile_commands.json" | sort -u |
  awk '{ print ($0 ~ /\/all_[a-z_]*\.cpp$/ ? 0 : 1) $0 }' | sort | cut -c 2- |
  xargs -d '\n' -n 1 -P "$2" clang-tidy --quiet -p "$1" --config-file=.clang-tidy --extra-arg=-std=c++17 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }

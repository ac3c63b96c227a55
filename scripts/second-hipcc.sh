#!/usr/bin/env bash
# usage: second-hipcc.sh FOLDER
# Puts together FOLDER/bin/hipcc, a compiler for the GPUs that Debian's stable hipcc is too old for: conda-forge's clang,
# device libraries and runtime, with the headers of ROCm 6 from later Debian releases. It needs no root.
set -euo pipefail

folder=$1
[[ ! -x $folder/bin/hipcc ]] || exit 0
micromamba create --quiet --yes --prefix "$folder" --channel conda-forge \
  clang-19 clang-tools=19 lld=19 rocm-device-libs=6.4.3 hip-runtime-amd=6.3.3 >/dev/null

# shellcheck disable=SC2016 # apt expands it
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)

# unpack RELEASE PACKAGE...
unpack() {
  local work=$folder/apt/$1 archive
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::Cache=$work"
    -o "Dir::State::Lists=$work/lists" -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" >"$work/sources.list"
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" download "${@:2}")
  for archive in "$work"/*.deb; do dpkg-deb -x "$archive" "$folder/debian"; done
}
unpack forky libamdhip64-dev libhipblas-dev libhipblas-common-dev
unpack trixie libhipfft-dev librccl-dev
cp -r "$folder"/debian/usr/include/{hip*,rccl} "$folder/include"
cp -r "$folder/debian/usr/share/hip" "$folder/share"

cat >"$folder/bin/hipcc" <<'SCRIPT'
#!/usr/bin/env bash
rocm=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
options=("--rocm-path=$rocm" "--rocm-device-lib-path=$rocm/lib/amdgcn/bitcode" -isystem "$rocm/include")
[[ " $* " != *" -c "* ]] || options+=(-x hip)
exec "$rocm/bin/clang++-19" --start-no-unused-arguments "${options[@]}" "-L$rocm/lib" "-Wl,-rpath,$rocm/lib" \
  --end-no-unused-arguments "$@"
SCRIPT
chmod +x "$folder/bin/hipcc"

# shellcheck shell=bash
# Finds the build's dependencies, and unpacks Debian's packages of the missing ones under build/deps. It needs no root.

deps=${root:?}/build/deps
unpacked=$deps/root
export PATH=$PATH:$unpacked/usr/bin:/usr/local/cuda/bin:${ROCM_PATH:-/opt/rocm}/bin
export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$unpacked/usr

declare -A packages=([cmake]=cmake [make]=make [eigen]=libeigen3-dev [boost]=libboost-context-dev
  [gtest]="libgtest-dev libgmock-dev" [zlib]=zlib1g-dev [fashion]=dataset-fashion-mnist)

fail() {
  echo "run: $*" >&2
  exit 1
}

# One for each core, as far as the memory allows.
job_count() {
  local cores affordable
  cores=$(nproc)
  affordable=$(awk '/MemTotal/ { print int($2 / 2500000) + 1 }' /proc/meminfo)
  echo "${JOBS:-$((cores < affordable ? cores : affordable))}"
}

fashion_folder() {
  local prefix
  for prefix in "" "$unpacked"; do
    if [[ -d $prefix/usr/share/datasets/fashion-mnist ]]; then
      echo "$prefix/usr/share/datasets/fashion-mnist"
      return
    fi
  done
  return 1
}

use_unpacked_libraries() {
  local folder
  for folder in "$unpacked"/{,usr/}lib/*-linux-gnu; do
    if [[ -d $folder && :${LD_LIBRARY_PATH:-}: != *:$folder:* ]]; then
      export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder
    fi
  done
}

cmake_finds() {
  local folder status=0
  folder=$(mktemp -d)
  cmake -S "$root/scripts/probe" -B "$folder" "-DWANTED=$1" >"$deps/probe.log" 2>&1 || status=1
  rm -rf "$folder"
  return $status
}

is_present() {
  case $1 in
    cmake) command -v cmake >/dev/null ;;
    make) command -v make >/dev/null || command -v ninja >/dev/null ;;
    fashion) fashion_folder >/dev/null ;;
    *) cmake_finds "$1" ;;
  esac
}

# apt works out what else the packages need, with lists and a cache of our own.
fetch() {
  local apt=(apt-get -q -o "Dir::State::Lists=$deps/lists" -o "Dir::Cache=$deps/cache" -o Debug::NoLocking=true
    -o "APT::Sandbox::User=$(id -un)") archive
  command -v apt-get >/dev/null || return 1
  echo "Fetching $* into build/deps"
  mkdir -p "$deps/lists/partial" "$deps/cache/archives/partial" "$unpacked"
  if [[ -z ${lists_are_fresh:-} ]]; then
    "${apt[@]}" update >"$deps/apt.log" 2>&1 || return 1
    lists_are_fresh=yes
  fi
  "${apt[@]}" install --yes --download-only --reinstall --no-install-recommends "$@" >>"$deps/apt.log" 2>&1 || return 1
  for archive in "$deps"/cache/archives/*.deb; do
    [[ ! -e $archive || -e $archive.unpacked ]] || { dpkg-deb -x "$archive" "$unpacked" && touch "$archive.unpacked"; } || return 1
  done
  use_unpacked_libraries
}

# provide NAME...: with the names of `packages`. Commands that run side by side share build/deps, so they take turns.
provide() {
  local name wanted lock
  command -v "${CXX:-c++}" >/dev/null || fail "there is no C++ compiler. Install one (Debian: apt-get install g++)."
  mkdir -p "$deps"
  exec {lock}>"$deps/lock"
  if command -v flock >/dev/null; then flock "$lock"; fi
  use_unpacked_libraries
  for name in cmake make "$@"; do
    if [[ $name != cmake && $name != make ]] && command -v ninja >/dev/null; then
      export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}
    fi
    is_present "$name" && continue
    read -ra wanted <<<"${packages[$name]}"
    if ! fetch "${wanted[@]}" || ! is_present "$name"; then
      fail "${wanted[*]} is missing and could not be fetched. Install it (Debian: apt-get install ${wanted[*]}). The logs are in build/deps."
    fi
  done
  exec {lock}>&-
}

python=$deps/python/bin/python

# provide_python REQUIREMENTS: installs them for $python, in an environment of our own.
provide_python() {
  cmp -s "$1" "$deps/python/requirements.txt" && return
  echo "Installing the packages of $1 into build/deps/python"
  python3 -m venv "$deps/python" || fail "this needs Python 3.10 or later, with venv (Debian: apt-get install python3-venv)."
  "$python" -m pip install --quiet --disable-pip-version-check --requirement "$1" || fail "pip could not install them."
  cp "$1" "$deps/python/requirements.txt"
}

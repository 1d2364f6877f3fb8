# shellcheck shell=bash
# Configures and builds with CMake, saying nothing when there is nothing to do.

: "${root:?}" "${build_dir:?}"

cached_value() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt" 2>/dev/null || true; }

# configure [NAME=VALUE...]: other settings stay as they are, so that run and run-tests share one
# build.
configure() {
  local setting output changes=()
  # CMake refuses a cache that was made before the checkout moved.
  if [[ ! $(cached_value CMAKE_HOME_DIRECTORY) -ef $root ]]; then
    rm -rf "$build_dir"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile}
  fi
  if [[ ! -e $build_dir/build.ninja && ! -e $build_dir/Makefile ]]; then
    say "building in $build_dir; the first time takes a few minutes"
    rm -f "$build_dir/CMakeCache.txt"
    changes+=(-DCMAKE_BUILD_TYPE=Release)
    if has_command ninja; then changes+=(-G Ninja); fi
  fi
  for setting in "$@"; do
    [[ $(cached_value "${setting%%=*}") == "${setting#*=}" ]] || changes+=("-D$setting")
  done
  # MPI was installed since.
  if [[ $(cached_value MPI_CXX_COMPILER) == *NOTFOUND ]] && has_command mpicxx; then
    changes+=('-UMPI_*')
  fi
  ((${#changes[@]} > 0)) || return 0
  if ! output=$(cmake -S "$root" -B "$build_dir" "${changes[@]}" 2>&1); then
    printf '%s\n' "$output" >&2
    die "CMake could not configure the build"
  fi
}

# One job a core, as far as memory allows: a translation unit can take over a gigabyte.
job_count() {
  local jobs memory_jobs
  jobs=$(getconf _NPROCESSORS_ONLN)
  # nproc knows the cores that this process may use, but also obeys OpenMP's variables.
  if has_command nproc; then jobs=$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc); fi
  memory_jobs=$(awk '/^MemAvailable:/ { print int($2 / 1500000) }' /proc/meminfo 2>/dev/null) || true
  if ((${memory_jobs:-$jobs} < jobs)); then jobs=$((memory_jobs > 1 ? memory_jobs : 1)); fi
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}"
}

# Drops the lines that Ninja and Make print even when all is up to date.
without_idle_lines() {
  local line
  while IFS= read -r line; do
    case $line in
      *'Re-checking globbed directories'* | *'no work to do'* | *'Built target '*) ;;
      *'Consolidate compiler generated'* | *'ing directory '*) ;;
      *) printf '%s\n' "$line" ;;
    esac
  done
}

build_targets() {
  cmake --build "$build_dir" --parallel "$(job_count)" --target "$@" 2>&1 | without_idle_lines ||
    die "the build failed"
}

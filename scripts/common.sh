# shellcheck shell=bash
# Shared by run, run-tests and scripts/lint, which set $root first. Everything here prints to
# stderr only, since stdout belongs to the program that they start.

: "${root:?}"
build_dir=${CLTUNE_BUILD_DIR:-$root/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

say() { printf 'cltune: %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Runs a command while no other script changes the build folder, away from the caller's stdin.
exclusively() {
  if ! mkdir -p "$build_dir" 2>/dev/null || [[ ! -w $build_dir ]]; then
    die "cannot write to $build_dir; set CLTUNE_BUILD_DIR to build elsewhere"
  fi
  (
    if has_command flock && ! flock --wait 3 9; then
      say "waiting for another build in $build_dir"
      flock 9 || say "this file system has no locks; going on without one"
    fi
    # The lock stays with this shell: a compiler cache's daemon would otherwise hold it for ever.
    ("$@") 9>&-
  ) 9>>"$build_dir/.lock" </dev/null >&2
}

# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"
# shellcheck source=scripts/build.sh
source "$root/scripts/build.sh"
# shellcheck source=scripts/test-tools.sh
source "$root/scripts/test-tools.sh"

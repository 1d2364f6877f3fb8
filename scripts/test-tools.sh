# shellcheck shell=bash
# What the tests and the linters need beyond the build. `run` calls none of this.

: "${root:?}" "${build_dir:?}"
venv_dir=$build_dir/venv

# Installs a requirements file into the build's environment, unless it is unchanged since then.
require_python_packages() {
  local installed=$venv_dir/installed-${1##*/}
  if ! "$venv_dir/bin/python" -c 'import pip' &>/dev/null; then
    require_packages python3-venv
    python3 -m venv --clear "$venv_dir"
  fi
  cmp -s "$1" "$installed" && return 0
  say "installing ${1#"$root"/} into $venv_dir"
  "$venv_dir/bin/python" -m pip install --quiet --disable-pip-version-check -r "$1" ||
    die "pip could not install $1"
  cp "$1" "$installed"
}

# A second OpenCL compiler, with the half arithmetic and sub-groups that PoCL lacks.
offer_intel_runtime() {
  local package=intel-opencl-rt=2025.3.2 prefix=$build_dir/intel-cpu
  local skipping="the tests on Intel's CPU runtime will skip"
  [[ -e $prefix/installed && $(<"$prefix/installed") == "$package $prefix" ]] && return 0
  if [[ $(uname -m) != x86_64 ]]; then
    say "$skipping: it needs an x86-64 machine"
  elif ! has_command micromamba; then
    say "$skipping: micromamba, which installs it, is not on PATH"
  else
    say "installing $package from conda-forge into $prefix"
    rm -rf "$prefix"
    if micromamba create --quiet --yes --prefix "$prefix" --override-channels \
      --channel conda-forge "$package"; then
      echo "$package $prefix" >"$prefix/installed"
    else
      rm -rf "$prefix"
      [[ ${CI:-} != true ]] || die "micromamba could not install $package"
      say "$skipping: micromamba could not install it"
    fi
  fi
}

offer_fpga_emulator() {
  local prefix=$build_dir/fpga-emulator skipping="the tests on Intel's FPGA emulator will skip"
  [[ -e $prefix/lib/intel-ocl-cpu/libintelocl_emu.so ]] && return 0
  if [[ $(uname -m) != x86_64 ]]; then
    say "$skipping: it needs an x86-64 machine"
    return 0
  fi
  rm -rf "$prefix"
  "$root/scripts/install-fpga-emulator" "$prefix" && return 0
  [[ ${CI:-} != true ]] || die "Intel's FPGA emulator could not be installed"
  say "$skipping: it could not be installed"
}

offer_browser() {
  local skipping="the tests of the report's page will skip"
  has_package chromium && has_package chromium-driver && return 0
  if grep -qs '^ID.*ubuntu' /etc/os-release; then
    say "$skipping: they need chromium and chromedriver, which Ubuntu has only as a snap"
  elif ! apt_install chromium chromium-driver; then
    [[ ${CI:-} != true ]] || die "Chromium could not be installed"
    say "$skipping: Chromium could not be installed"
  fi
}

# This version skips the libraries' headers, and so takes half the time of Debian's.
offer_quick_clang_tidy() {
  local version=22.1.0 prefix=$build_dir/clang-tools
  [[ -e $prefix/installed && $(<"$prefix/installed") == "$version $prefix" ]] && return 0
  has_command micromamba || return 0
  say "installing clang-tidy $version from conda-forge into $prefix"
  rm -rf "$prefix"
  if micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
    "clang-tools=$version" "clang-${version%%.*}=$version"; then
    echo "$version $prefix" >"$prefix/installed"
  else
    rm -rf "$prefix"
    say "using the system's clang-tidy instead"
  fi
}

offer_slurm() {
  local skipping="the tests on Slurm will skip"
  if ((EUID != 0)); then
    say "$skipping: its daemons need root"
  elif ! (require_packages slurm-wlm munge iproute2); then
    [[ ${CI:-} != true ]] || die "Slurm could not be installed"
    say "$skipping: it could not be installed"
  fi
}

configure_with_tests() {
  configure CLTUNE_TESTS=ON ${CLTUNE_WERROR:+"CLTUNE_WERROR=$CLTUNE_WERROR"}
}

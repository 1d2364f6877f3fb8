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

# has_conda_packages PREFIX packages...: whether conda_install put just these there.
has_conda_packages() { [[ -e $1/installed && $(<"$1/installed") == "${*:2} $1" ]]; }

# conda_install PREFIX packages...: from conda-forge. A failure leaves nothing behind.
conda_install() {
  say "installing ${*:2} from conda-forge into $1"
  rm -rf "$1"
  if micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge \
    "${@:2}"; then
    echo "${*:2} $1" >"$1/installed"
  else
    rm -rf "$1"
    return 1
  fi
}

# A second OpenCL compiler, with the half arithmetic and sub-groups that PoCL lacks.
offer_intel_runtime() {
  local package=intel-opencl-rt=2025.3.2 prefix=$build_dir/intel-cpu
  local skipping="the tests on Intel's CPU runtime will skip"
  has_conda_packages "$prefix" "$package" && return 0
  if [[ $(uname -m) != x86_64 ]]; then
    say "$skipping: it needs an x86-64 machine"
  elif ! has_command micromamba; then
    say "$skipping: micromamba, which installs it, is not on PATH"
  elif ! conda_install "$prefix" "$package"; then
    [[ ${CI:-} != true ]] || die "micromamba could not install $package"
    say "$skipping: micromamba could not install it"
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
  local prefix=$build_dir/clang-tools packages=(clang-tools=22.1.0 clang-22=22.1.0)
  has_conda_packages "$prefix" "${packages[@]}" && return 0
  has_command micromamba || return 0
  conda_install "$prefix" "${packages[@]}" || say "using the system's clang-tidy instead"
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

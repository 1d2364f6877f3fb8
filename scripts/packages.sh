# shellcheck shell=bash
# System packages, by their Debian names. Each is probed by what it provides, so that copies from
# another distribution or from source count too.

compiler() { command -v "${CXX:-c++}" || command -v g++ || command -v clang++; }

has_header() {
  local prefix prefixes cxx
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/include/$1 ]] && return 0
  done
  cxx=$(compiler) || return 1
  printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | "$cxx" -E -x c++ - &>/dev/null
}

has_shared_file() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    [[ -e $prefix/share/$1 ]] && return 0
  done
  return 1
}

has_opencl_loader() {
  local prefix prefixes cxx
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}"
  for prefix in "${prefixes[@]}"; do
    compgen -G "$prefix/lib*/libOpenCL.so" >/dev/null && return 0
    compgen -G "$prefix/lib/*-linux-*/libOpenCL.so" >/dev/null && return 0
  done
  cxx=$(compiler) && [[ $("$cxx" -print-file-name=libOpenCL.so) == /* ]]
}

# Vendors' libraries count even when unregistered, since cltune finds those itself.
has_opencl_driver() {
  [[ -n ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]] && return 0
  compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null && return 0
  local libraries
  libraries=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null) || return 1
  [[ $libraries == *libnvidia-opencl.so.1* || $libraries == *libamdocl64.so* ]]
}

has_package() {
  case $1 in
    g++) compiler >/dev/null ;;
    ninja-build) has_command ninja || has_command make ;;
    ocl-icd-opencl-dev) has_opencl_loader ;;
    opencl-c-headers) has_header CL/cl.h ;;
    opencl-clhpp-headers) has_header CL/opencl.hpp ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    libsqlite3-dev) has_header sqlite3.h ;;
    libfmt-dev) has_header fmt/core.h ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libpng-dev) has_header png.h ;;
    libjpeg-dev) has_header jpeglib.h ;;
    libxxhash-dev) has_header xxhash.h ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    libpugixml-dev) has_header pugixml.hpp ;;
    libkainjow-mustache-dev) has_header kainjow/mustache.hpp ;;
    libjs-d3) has_shared_file javascript/d3/d3.min.js ;;
    libonnx-dev) has_header onnx/onnx_pb.h ;;
    libprotobuf-dev) has_header google/protobuf/message.h ;;
    libonnx-testdata) has_shared_file libonnx-testdata/data/node ;;
    libopenmpi-dev) has_command mpicxx ;;
    openmpi-bin) has_command mpirun ;;
    slurm-wlm) PATH=$PATH:/usr/sbin has_command slurmctld ;;
    iproute2) PATH=$PATH:/usr/sbin has_command ip ;;
    chromium-driver) has_command chromedriver ;;
    doctest-dev) has_header doctest/doctest.h ;;
    librapidcheck-dev) has_header rapidcheck.h ;;
    pocl-opencl-icd) compgen -G '/etc/OpenCL/vendors/*pocl*.icd' >/dev/null ;;
    python3-venv) python3 -c 'import ensurepip, venv' &>/dev/null ;;
    *) has_command "$1" ;;
  esac
}

# Fails, saying why, if the packages cannot be installed.
apt_install() {
  if ! has_command apt-get; then
    say "missing packages (Debian's names): $*"
    return 1
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID == 0)); then
    say "installing with apt: $*"
  elif has_command sudo; then
    say "installing with sudo apt: $*"
    apt=(sudo "${apt[@]}")
  else
    say "there is no sudo; as root, run: apt-get install $*"
    return 1
  fi
  # One unreachable third-party source fails the update, though the install may not need it.
  "${apt[@]}" update || say "apt-get update failed; trying the package lists at hand"
  "${apt[@]}" install --yes --no-install-recommends "$@"
}

require_packages() {
  local package missing=()
  for package in "$@"; do
    has_package "$package" || missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}" ||
    die "install these packages, or your system's equivalents, and run again: ${missing[*]}"
}

# shellcheck disable=SC2034  # Read by the scripts that source this one.
build_packages=(g++ cmake ninja-build ocl-icd-opencl-dev opencl-c-headers opencl-clhpp-headers
  nlohmann-json3-dev libsqlite3-dev libfmt-dev libcli11-dev libpng-dev libjpeg-dev libxxhash-dev
  libeigen3-dev libpugixml-dev libkainjow-mustache-dev libjs-d3)

# shellcheck shell=bash
# What ./run, ./test, .ci/run and the scripts share. Source it with $root set to the repository.

# Debian's and Ubuntu's names. Where there are alternatives, any one will do.
# shellcheck disable=SC2034
library_packages=(
  g++ cmake ninja-build
  libfmt-dev libxxhash-dev libtbb-dev libcli11-dev libzip-dev libcsv-dev nlohmann-json3-dev
  'libmsgpack-cxx-dev|libmsgpack-dev'
  'libllvm19|libllvm20|libllvm21|libllvm22|libllvm18|libllvm17|libllvm16|libllvm15'
  'clang-19|clang-20|clang-21|clang-22|clang-18|clang-17|clang-16|clang-15' # fusile-c++ needs 16
  'libopenblas0-pthread|libopenblas0-openmp|libopenblas0-serial'
  libvulkan-dev glslang-dev glslang-tools spirv-tools
  mesa-vulkan-drivers # Vulkan for AMD and Intel GPUs, and lavapipe
)

# phase NAME: under .ci/run, prints the time of the phase that ends here, and starts the next.
phase() {
  [[ -n ${FUSILE_PHASE_LOG:-} ]] || return 0
  phase_times | tail -n 1
  echo "$EPOCHSECONDS $1" >>"$FUSILE_PHASE_LOG"
}

# Prints the time of each phase so far.
phase_times() {
  awk -v now="$EPOCHSECONDS" '
    function report(end) { if (name != "") printf "== %s: %d s\n", name, end - start }
    { report($1); start = $1; name = substr($0, length($1) + 2) }
    END { report(now) }' "$FUSILE_PHASE_LOG"
}

# Lets a new build folder compile through ccache, if that is installed.
use_compiler_cache() {
  command -v ccache >/dev/null || return 0
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  # Without these two, ccache passes over every file that has a precompiled header.
  CCACHE_SLOPPINESS=pch_defines,time_macros,$(ccache --get-config sloppiness)
  export CCACHE_SLOPPINESS
}

is_installed() {
  local names
  IFS='|' read -ra names <<<"$1"
  [[ $(dpkg-query -W -f '${db:Status-Status}.' "${names[@]}" 2>/dev/null) =~ (^|\.)installed\. ]]
}

is_offered() {
  local names
  IFS='|' read -ra names <<<"$1"
  [[ $(LC_ALL=C apt-cache policy "${names[@]}") =~ Candidate:\ [0-9] ]]
}

# install_packages PACKAGE...: installs those that are missing, as root or through sudo. Those that
# the distribution lacks are left to CMake, and noted so that the next run asks for no password.
install_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your equivalents of:" >&2
    printf '  %s\n' "${@//|/ or }" >&2
    return
  fi

  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  local offered=() lacking=${root:?}/build/lacking-packages
  for package; do
    is_installed "$package" || grep -qsxF "$package" "$lacking" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Packages are missing, and there is no sudo. As root, run:" >&2
      echo "  apt-get update && apt-get satisfy ${missing[*]@Q}" >&2
      return 1
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the packages may well be on another.
  if ! "${as_root[@]}" apt-get update -qq --error-on=any >&2; then
    echo "Going on with the package lists at hand." >&2
    lacking=/dev/null
  fi
  mkdir -p "$root/build"
  for package in "${missing[@]}"; do
    if is_offered "$package"; then
      offered+=("$package")
    else
      echo "Going on without ${package//|/ or }, which apt does not offer." >&2
      echo "$package" >>"$lacking"
    fi
  done
  ((${#offered[@]} > 0)) || return 0
  "${as_root[@]}" apt-get satisfy -qq --no-install-recommends "${offered[@]}" >&2
}

# fetch_nushell VERSION: prints the path of that Nushell, from its makers' npm package.
fetch_nushell() {
  local folder=${root:?}/build/nushell/$1
  local program=("$folder"/node_modules/@nushell/*/bin/nu)
  if [[ ! -x ${program[0]} ]]; then
    command -v npm >/dev/null || install_packages npm || return
    echo "Installing Nushell $1 from npm" >&2
    npm install --prefix "$folder" --no-save --ignore-scripts --no-audit --no-fund --loglevel error \
      "nushell@$1" >&2
  fi
  realpath -e "$folder"/node_modules/@nushell/*/bin/nu
}

# build FOLDER [CMAKE OPTION...]: configures and builds, and reports on stderr.
build() {
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja} cmake -S "${root:?}" -B "$1" "${@:2}" >&2
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
}

#!/usr/bin/env bash
# Usage: cli.sh CASE. Runs the `fusile` program.
# shellcheck source=tests/clients/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"

help() {
  succeeds fusile --help
  shows '^Usage: ' '^ devices ' '^ check ' '^ cache '
  succeeds fusile check --help
  shows '^Usage: .*check .*DEVICE'
  succeeds fusile cache --help
  shows '^ clear '
  succeeds fusile
  shows '^Usage: '
}

version() {
  succeeds fusile --version
  shows "^fusile $VERSION\$"
}

bad_usage() {
  exits 2 fusile gadgets
  shows gadgets --help
  exits 2 fusile check cpu cpu
  exits 2 fusile cache devices
}

devices() {
  succeeds fusile devices
  shows '^id name API memory f64 subnormals$' '^cpu .+ GiB yes kept$' '^The default is cpu\.'
}

without_drivers() {
  unset FUSILE_DEVICE
  export VK_ICD_FILENAMES=$scratch/none.json VK_DRIVER_FILES=$scratch/none.json
  export CUDA_VISIBLE_DEVICES=-1
  succeeds fusile devices
  lines 1 ' GiB '
  shows '^Vulkan is unavailable: .' '^CUDA is unavailable: .' '^The default is cpu\.'
}

unknown_device() {
  FUSILE_DEVICE=d99 exits 1 fusile devices
  shows '^cpu .+ GiB ' '^fusile: .*d99'
}

check() {
  FUSILE_DEVICE=d99 succeeds fusile check cpu
  shows "^fusile $VERSION, built with " "^Linux .* on $(uname -m)\$" '^cpu .+ GiB ' \
    '^Checking cpu: ' '^ radix sort ok ' '^All 25 checks passed\.$'
  lines 25 ' ok [0-9.]+ s$'
}

check_unknown_device() {
  exits 1 fusile check d99
  shows '^fusile: .*d99.*present:.* cpu '
}

# A log level that does not exist makes every kernel throw.
check_reports_failures() {
  FUSILE_LOG=nonsense exits 1 fusile check
  shows '^Checking cpu: ' '^ integers FAILED: .*nonsense' '^ random numbers FAILED: ' \
    '^[0-9]+ of 25 checks failed\.'
}

cache() {
  export FUSILE_CACHE_DIR="$scratch/my kernels"
  succeeds fusile cache
  shows '/my kernels holds 0 kernels \(0\.0 MiB\), and is kept to 256 MiB\.$'
  succeeds fusile cache clear
  shows '^Removed 0 kernels '

  succeeds fusile-variance 100000
  local kernels=("$FUSILE_CACHE_DIR"/*.fusile-kernel)
  touch "$FUSILE_CACHE_DIR/notes.txt"
  succeeds fusile cache
  shows " holds ${#kernels[@]} kernels "
  succeeds fusile cache clear
  shows "^Removed ${#kernels[@]} kernels .* from .*/my kernels\\.\$"
  succeeds ls "$FUSILE_CACHE_DIR"
  lines 1 .
  shows '^notes.txt$'
}

cache_folders() {
  unset FUSILE_CACHE_DIR XDG_CACHE_HOME HOME
  succeeds fusile cache clear
  shows '^There is no kernel cache: set FUSILE_CACHE_DIR'
  HOME=$scratch succeeds fusile cache
  shows "^$scratch/.cache/fusile holds "
  HOME=$scratch XDG_CACHE_HOME=$scratch/xdg succeeds fusile cache
  shows "^$scratch/xdg/fusile holds "
  touch "$scratch/file"
  FUSILE_CACHE_DIR=$scratch/file exits 1 fusile cache clear
  shows '^fusile: .*/file: Not a directory'
}

"$1"

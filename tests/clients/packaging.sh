#!/usr/bin/env bash
# Usage: packaging.sh CASE. Takes Fusile into another project, in each of the ways that it offers.
# shellcheck source=tests/clients/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"
root=$(readlink -f "$here/../..")

needs() {
  command -v "$1" >/dev/null && return
  echo "Skipped: there is no $1."
  exit 77
}

configure_outside() { "$CMAKE" -S "$here/outside" -B "$scratch/build" -G Ninja "$@"; }

runs_outside_programs() {
  succeeds "$1/arrays"
  shows '^83$' '^caught reshape: '
  succeeds "$1/from_thrust"
  shows '^1000000$'
}

exports() {
  local library=$BUILD/lib/libfusile.so names
  succeeds readelf --dynamic "$library"
  shows "soname: \\[libfusile\\.so\\.${VERSION%.*}\\]"
  lines 0 'NEEDED.*(cuda|nvrtc|cublas|vulkan|LLVM|blas)'

  # Qualified names, with no parameters, template arguments or return types.
  names=$(nm --dynamic --defined-only --format=just-symbols "$library" | c++filt --no-params |
    sed -E 's/^(typeinfo|vtable).* for //; s/(operator|[<[]).*//' | sort -u)
  output=$names
  shows '^fusile::core::array::reshape$' '^fusile::core::error$' '^fusile::cuda::wrap$'
  # c++filt cannot read clang's constrained templates, and gold exports its copy of any member of
  # std::string that another library refers to. src/runtime/exit.hpp explains the last two.
  output=$(grep -vxE '(fusile::|_ZNK?6fusile).*|std::__cxx11::basic_string|__cxa_(atexit|finalize)' \
    <<<"$names" || true)
  lines 0 .
  output=$(comm -23 <(grep ^fusile <<<"$names" | grep -oE '\w+' | sort -u) \
    <(find "$root/include" -type f -exec sed 's|//.*||' {} + | grep -oE '\w+' | sort -u))
  [[ -z $output ]] || fail 'These names are exported, but are in no public header.'
}

moved_install() {
  needs pkg-config
  local prefix="$scratch/moved here"
  succeeds "$CMAKE" --install "$BUILD" --prefix "$scratch/first"
  mv "$scratch/first" "$prefix"
  exits 1 grep -rF -e "$root" -e "$scratch" "$prefix/$LIBDIR"/{cmake,pkgconfig}
  succeeds "$prefix/bin/fusile" devices
  succeeds "$prefix/bin/fusile-bench" --list
  succeeds "$prefix/bin/nu_plugin_vulkan_matrix" --version
  succeeds ldd "$prefix/bin/fusile"
  shows 'libfusile.* => .*/moved here/'

  exits 1 configure_outside "-DCMAKE_PREFIX_PATH=$prefix" -DWANTED=99
  shows "fusile-config.cmake, version: $VERSION"
  succeeds configure_outside "-DWANTED=${VERSION%.*}"
  succeeds "$CMAKE" --build "$scratch/build"
  runs_outside_programs "$scratch/build"

  export PKG_CONFIG_PATH=$prefix/$LIBDIR/pkgconfig LD_LIBRARY_PATH=$prefix/$LIBDIR
  succeeds pkg-config --modversion fusile
  shows "^$VERSION\$"
  local pair
  for pair in arrays:fusile from_thrust:fusile-thrust; do
    # xargs understands how pkg-config escapes the blank.
    succeeds xargs "$CXX" -std=c++20 -Wall -Wextra -Werror "$here/outside/${pair%:*}.cpp" \
      -o "$scratch/${pair%:*}" < <(pkg-config --cflags --libs "${pair#*:}")
  done
  runs_outside_programs "$scratch"
  shows 'thrust::transform ran on the host'
}

# A file with the ending of nvcc's, through the driver; and the CMake target under clang.
lifting_from_moved_install() {
  local prefix="$scratch/moved here" clang
  clang=$(sed -n 's/^FUSILE_CLANG:FILEPATH=//p' "$BUILD/CMakeCache.txt")
  needs "$clang"
  succeeds "$CMAKE" --install "$BUILD" --prefix "$scratch/first"
  mv "$scratch/first" "$prefix"
  cp "$here/outside/from_thrust.cpp" "$scratch/program.cu"
  succeeds "$prefix/bin/fusile-c++" "$scratch/program.cu" -o "$scratch/program"
  succeeds configure_outside "-DCMAKE_PREFIX_PATH=$prefix" "-DCMAKE_CXX_COMPILER=$clang" \
    "-DWANTED=${VERSION%.*}"
  succeeds "$CMAKE" --build "$scratch/build" --target from_thrust
  local program
  for program in program build/from_thrust; do
    succeeds strip "$scratch/$program"
    succeeds "$scratch/$program"
    shows '^1000000$'
    lines 0 'ran on the host'
  done
}

# This only configures, since a second build of the library would take minutes.
subproject() {
  succeeds configure_outside -DURL=unused "-DFETCHCONTENT_SOURCE_DIR_FUSILE=$root" \
    -DFUSILE_CUDA_INCLUDE_DIR=OFF -DCMAKE_DISABLE_FIND_PACKAGE_{CLI11,GTest}=ON \
    -DCMAKE_CXX_VISIBILITY_PRESET=hidden -DCMAKE_CXX_FLAGS=-ffast-math
  shows '^-- Building without CUDA'
  succeeds grep -E '^(BUILD_TESTING|CMAKE_BUILD_TYPE):' "$scratch/build/CMakeCache.txt"
  shows 'TESTING:BOOL=ON$' 'TYPE:STRING=$'

  succeeds ninja -C "$scratch/build" -t commands
  shows '-ffast-math .*-fno-fast-math .* -c .*/src/cuda/absent.cpp$' '-soname,libfusile\.so'
  lines 0 " -c $root/(cli|nushell|examples|bench)/"
  lines 0 "-fvisibility=hidden .* -c $root/src/"
  lines 0 '(-Wall|-ffp-contract).* -c .*/outside/'
  lines 2 '-std=gnu\+\+20 .* -c .*/outside/'
}

packages() {
  needs dpkg-shlibdeps
  succeeds "$CPACK" --config "$BUILD/CPackConfig.cmake" -B "$scratch"
  succeeds dpkg-deb --field "$scratch/fusile_${VERSION}_"*.deb
  shows '^Depends: .*libllvm19 \| ' '^Depends: .*libvulkan1' '^Depends: .*libtbb12 \(>= ' \
    '^Depends: .*libzip' '^Recommends: libopenblas0, .*vulkan-icd'
  succeeds dpkg-deb --contents "$scratch"/*.deb
  shows ' root/root .* \./usr/bin/fusile$' '/usr/bin/fusile-c\+\+$' '/usr/include/fusile/fusile.hpp$' \
    '/fusile-config.cmake$' '/fusile.pc$' '/doc/fusile/LICENSE-MTGP$'

  tar -xf "$scratch/fusile-$VERSION-"*.tar.gz -C "$scratch"
  succeeds "$scratch/fusile-$VERSION-linux-$(uname -m)/bin/fusile" devices
  shows '^cpu .+ GiB '
}

"$1"

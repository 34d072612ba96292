#!/usr/bin/env bash
# Usage: cases.sh CASE. Runs the programs as a user would; CMakeLists.txt sets the environment.
# shellcheck source=tests/clients/harness.sh
source "$(dirname "${BASH_SOURCE[0]}")/harness.sh"
samples=$here/../data/npy

# write_npy DESCR SHAPE BYTES: makes $scratch/made.npy. The bytes are in printf's escapes.
write_npy() {
  printf '\x93NUMPY\x01\x00\x76\x00%-117s\n%b' \
    "{'descr': '$1', 'fortran_order': False, 'shape': $2, }" "$3" >"$scratch/made.npy"
}

tour() {
  succeeds fusile-tour
  lines 10 ' [0-9.]+x '
  shows '\(cpu, ' '^saxpy 1 [0-9.]+ 2 ' '^chain of maths 1 [0-9.]+ 10 ' \
    '^variance [12] .*x 0\.083[0-9]*$' '^five statistics [12] ' '^Monte Carlo pi .*x 3\.14[0-9]*$'
}

describe_columns() {
  succeeds fusile-describe "$samples/f64_2x3.npy"
  shows 'f64 of shape \(2, 3\)' '^column count mean deviation minimum maximum$' \
    '^ 0 2 0.625 0.375 0.25 1$' '^ 1 2 0.875 0.375 0.5 1.25$' '^ 2 2 1.125 0.375 0.75 1.5$'
  succeeds fusile-describe "$samples/f32_fortran_2x3.npy"
  shows '^ 0 2 1.5 0.5 1 2$' '^ 2 2 5.5 0.5 5 6$'
  succeeds fusile-describe "$samples/bool_2x3.npy"
  shows '^ 0 2 0.5 0.5 0 1$' '^ 2 2 1 0 1 1$'
  succeeds fusile-describe "$samples/i64.npy"
  shows ' -9223372036854775808 9223372036854775807$'
}

describe_other_ranks() {
  succeeds fusile-describe "$samples/f64_0d.npy"
  shows '^ 0 1 3.25 0 3.25 3.25$'
  succeeds fusile-describe "$samples/i32_v3.npy"
  shows '^ 0 5 0 1.414213562 -2 2$'
  succeeds fusile-describe "$samples/f32_empty_0x3.npy"
  shows 'shape \(0, 3\)' 'count is 0'
  write_npy '|u1' '(2, 2, 2)' '\x01\x00\x01\x00\x03\x00\x03\x08'
  succeeds fusile-describe "$scratch/made.npy"
  shows '4 rows of 2' '^ 0 4 2 1 1 3$' '^ 1 4 2 3.464101615 0 8$'
}

describe_nan() {
  local nan='\x00\x7e' one='\x00\x3c' three='\x00\x42'
  write_npy '<f2' '(3, 2)' "$one$nan$nan$nan$three$nan"
  succeeds fusile-describe "$scratch/made.npy"
  shows 'NaN values left out: 4$' '^ 0 2 2 1 1 3$' '^ 1 0 - - - -$'
  succeeds fusile-describe "$samples/f32_special.npy"
  shows '^ 0 4 nan nan -inf inf$'
}

describe_every_sample() {
  local file outcome
  while read -r file _ outcome _; do
    if [[ $file == complex* ]]; then
      exits 1 fusile-describe "$samples/$file"
      shows 'complex numbers'
    elif [[ $outcome == load ]]; then
      succeeds fusile-describe "$samples/$file"
      shows 'count'
    else
      exits 1 fusile-describe "$samples/$file"
      shows "^load: .*$file"
    fi
  done < <(grep -E '^\w+\.npy' "$samples/expected.tsv")
}

describe_one_pass() {
  write_npy '<f4' '(5000, 3)' ''
  head -c 60000 /dev/zero >>"$scratch/made.npy"
  FUSILE_LOG=steps succeeds fusile-describe "$scratch/made.npy"
  shows 'reduce .*5000' 'reduce .*: 1 read, 5 writes'
}

describe_bad_input() {
  exits 2 fusile-describe
  shows '^Usage: '
  exits 1 fusile-describe "$scratch/absent.npy"
  shows 'absent.npy.*No such file'
}

random_matrix() {
  succeeds fusile-random-matrix
  # The first words of seed 42 are 9ceaf053 and bbb4d53b.
  shows '^Philox$' '^MTGP32$' '\[\[ ?0\.2259' '\[\[ ?0\.466'
  lines 16 '(-?0\.[0-9]+.*){8}\]'
}

# The price is 5.78, and 200,000 paths would take 192 MiB if they were stored.
asian_option() {
  succeeds fusile-asian-option 200000
  shows '^price 5\.(7[1-9]|8[0-5])[0-9]*, standard error 0\.01[78][0-9]$' ' in [0-9]{1,6} bytes '
  exits 2 fusile-asian-option many
  shows '^Usage: '
}

example_arithmetic() {
  succeeds fusile-arithmetic
  shows '^Fahrenheit: -40 41 77 104 212$' '^kernels: 1$'
}

example_saxpy() {
  succeeds fusile-saxpy
  shows '^a = 2: y\[10\] = 21, y\[1000\] = 2001$' '^a = -0.5: y\[10\] = 16, y\[1000\] = 1501$'
}

example_norm() {
  succeeds fusile-norm
  lines 3 ': 25$'
}

example_variance() {
  succeeds fusile-variance 100000
  lines 2 '0000 fused 0\.08[2-4][0-9] '
  lines 2 '0000 step by step 0\.08[2-4][0-9] '
  awk '/fused/ { fused = $(NF - 1) } /step/ && $(NF - 1) != fused + 2 { exit 1 }' <<<"$output" ||
    fail 'fusing does not save two kernels'
}

example_group_by() {
  succeeds fusile-group-by
  lines 3 .
  shows '^shop 2: 4 sold for 12, at most 8$' '^shop 5: 1 sold for 4.25, at most 4.25$' \
    '^shop 7: 3 sold for 14, at most 10$'
}

example_k_means() {
  succeeds fusile-k-means 30000
  shows '\(-4.0, 1.0\)' '\(2.0, 5.0\)' '\(3.0, -2.0\)'
}

example_out_of_core() {
  # 128 MiB, in which each row is (k, 15 - k) for k from 0 to 15 in turn.
  /usr/bin/python3 -c 'import sys, numpy
k = numpy.arange(2**23) % 16.0
numpy.save(sys.argv[1], numpy.stack([k, 15 - k], 1))' "$scratch/large.npy"
  succeeds fusile-out-of-core "$scratch/large.npy" 16
  shows '^means 7.5 7.5$' '^deviations 4.6098 4.6098$' '^from 0 to 15:( 2097152){8}$'
}

example_pagerank() {
  # Pages 0 and 1 link to page 2, which has no links. The ranks are 10/47, 10/47 and 27/47.
  write_npy '|u1' '(2, 2)' '\x00\x02\x01\x02'
  succeeds fusile-pagerank "$scratch/made.npy"
  shows '^page 2: 0.5745$' '^page 0: 0.2128$' '^page 1: 0.2128$'
  succeeds fusile-pagerank
  shows '^page 0: 0.029'
  exits 1 fusile-pagerank "$samples/f64_2x3.npy"
  shows 'rows of two integers'
}

example_spectral() {
  succeeds fusile-spectral
  # Vortices of one wavenumber k only decay, by exp(-nu k^2 t).
  shows '^Taylor-Green vortex: .* 0.960789, and should be 0.960789$' '^t = 4: energy 0\.'
}

example_principal_components() {
  # Four points about (10, 10, 7): at +-(8, 6, 0) and +-(-3, 4, 0) from it.
  write_npy '|u1' '(4, 3)' '\x12\x10\x07\x02\x04\x07\x07\x0e\x07\x0d\x06\x07'
  succeeds fusile-principal-components "$scratch/made.npy"
  shows '^4 rows of 3, .* 83.333 ' '^1: variance 66.667 \(80.0%\) along 0.800 0.600 -?0.000$' \
    '^2: variance 16.667 \(20.0%\) along -0.600 0.800 -?0.000$' '^No variance is left'
  exits 1 fusile-principal-components "$samples/i64.npy"
  shows 'at least two rows'
  write_npy '<f2' '(2, 1)' '\x00\x3c\x00\x7e'
  exits 1 fusile-principal-components "$scratch/made.npy"
  shows 'holds NaN'
  exits 2 fusile-principal-components "$scratch/made.npy" none
  shows '^Usage: '
}

example_heat() {
  succeeds fusile-heat 21
  shows '^row 0: 100.0 ' '^row 10: 25.0 ' '^row 20: 0.0 '
}

example_mandelbrot() {
  succeeds fusile-mandelbrot "$scratch/set.pgm" 400
  shows 'area is about 1\.5[0-9]*$'
  succeeds head -n 3 "$scratch/set.pgm"
  shows '^P5$' '^400 300$' '^255$'
  (($(wc -c <"$scratch/set.pgm") == 15 + 400 * 300)) || fail 'the image is not 400 by 300'
  exits 1 fusile-mandelbrot "$scratch/absent/set.pgm" 40
  shows '^cannot write '
}

thrust_program() {
  succeeds fusile-thrust-program
  shows '^fusile: thrust::transform ran on the host.*fusile-c\+\+'
  grep -v '^fusile: ' <<<"$output" | diff - "$here/../compat/weather.txt"
}

bench_table() {
  succeeds fusile-bench --list
  local names=$output name
  succeeds fusile-bench --device cpu --size 100003 --seconds 0
  for name in $names; do shows "^$name cpu [0-9]+ [0-9.]+ .* ok\$"; done
  shows '^workload device ' '^copy .* (1\.000 -|Thrust) ' '^monte-carlo-pi ' '^product-tall .* OpenBLAS '
}

bench_filters() {
  succeeds fusile-bench -d cpu,cpu sums -n 2^12 -s 0 --tsv
  lines 6 ' 4096 .* ok$'
  lines 2 '^row-sums '
  [[ $(awk -F '\t' 'NF == 13' <<<"$output" | wc -l) == 7 ]] || fail 'not 7 lines of 13 fields'
}

bench_loops() {
  succeeds fusile-bench loops SmoothRows Windows -d cpu -s 0
  lines 3 ' ok$'
  exits 1 fusile-bench loops nonesuch
}

# Each workload must give NumPy's result.
bench_everyday() {
  succeeds /usr/bin/python3 -B "$here/../../bench/everyday/compare.py" -d cpu -n 2^18 -s 0
  lines 42 '^\| `[a-z-]+` \| NumPy'
  exits 1 fusile-bench everyday nonesuch
}

bench_toolbox() {
  succeeds /usr/bin/python3 -B "$here/../../bench/everyday/compare.py" -d cpu -g toolbox -n 2^18 -s 0
  lines 15 '^\| `[a-z-]+` \| SciPy'
}

bench_bad_usage() {
  exits 1 fusile-bench nonesuch
  shows 'no workload matches "nonesuch"'
  exits 1 fusile-bench --device d99
  shows d99
  exits 2 fusile-bench --size 5
  shows '^--size: '
}

"$1"
